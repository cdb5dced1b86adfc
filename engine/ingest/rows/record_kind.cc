#include "engine/ingest/rows/record_kind.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/rows/business_row.h"

namespace maitre {
namespace {

using enum Field;

// In a row with a review, a name or a city could be the reviewer's. These fields can only be a
// business's.
bool SurelyDescribesBusiness(const Row& row) {
  return HasHours(row) || row.HasAny({kAddress, kFullAddress, kLatitude, kLongitude, kCategories,
                                      kIsOpen, kClosedForGood, kIsRestaurant});
}

bool DescribesMoreThanName(const Row& row) {
  return SurelyDescribesBusiness(row) ||
         row.HasAny({kCity, kState, kPostalCode, kPhone, kTimeZone, kReviewCount});
}

bool DescribesBusiness(const Row& row) { return row.Has(kName) || DescribesMoreThanName(row); }

// Which of Yelp's other records a row is, if any.
absl::string_view OtherKind(const Row& row) {
  if (row.HasAny({kReviewId, kStars, kLiked, kStarsLookalike})) return "";
  if (row.Has(kText)) {
    // Other sources' reviews have likes too.
    const bool marked =
        row.Has(kTipMark) || (row.Has(kLikesMark) && !row.Has(kOther) && !DescribesBusiness(row));
    if (marked && row.Has(kUserId) && row.Has(kDate)) return "tip";
  } else if (!row.Has(kBusinessId)) {
    if (row.Has(kUserId) && row.HasAny({kUserMark, kReviewCount})) return "user";
  } else if (!row.HasAny({kUserId, kTextLookalike}) && !DescribesBusiness(row)) {
    if (row.Has(kPhotoMark)) return "photo";
    if (row.Has(kAttributesMark)) return "attribute";
    if (row.Has(kCheckInMark) || (row.Has(kDate) && row.field_count() == 2)) return "check-in";
  }
  return "";
}

bool IsReview(const Row& row) {
  if (row.HasAny({kReviewId, kText})) return true;
  // A business may have an average rating, a comment or an owner, but seldom two of them.
  const bool rated = row.HasAny({kStars, kLiked, kStarsLookalike});
  if (row.Has(kUserId) && (rated || !SurelyDescribesBusiness(row))) return true;
  if (!row.Has(kTextLookalike)) return rated && !DescribesBusiness(row);
  return rated || !DescribesMoreThanName(row) ||
         absl::StartsWithIgnoreCase(row[kTextLookalike].text, "review");
}

absl::Status Unmapped(Field field, absl::string_view column) {
  return BadInput("these reviews have no ", NameOf(field), ", but ", Quoted(column),
                  " seems to hold that; give --column ", NameOf(field), "=", Quoted(column),
                  ", or rename that column if it holds something else");
}

absl::Status CheckReview(const Row& row) {
  if (!row.Has(kText) && row.Has(kTextLookalike)) return Unmapped(kText, row[kTextLookalike].text);
  if (!row.HasAny({kStars, kLiked}) && row.Has(kStarsLookalike)) {
    return Unmapped(kStars, row[kStarsLookalike].text);
  }
  return absl::OkStatus();
}

absl::Status CheckBusiness(const Row& row) {
  if (row.HasAny({kStars, kLiked}) && !DescribesMoreThanName(row)) {
    return BadInput("a name and a rating may be a business's or a reviewer's; for reviews give ",
                    "--column user_id=name, and for businesses remove the rating");
  }
  const auto lacks = [&](Field day) { return !row.Has(day); };
  if (row.HasAny(kDayColumns) && std::ranges::any_of(kDayColumns, lacks)) {
    return BadInput("there is no ", NameOf(*std::ranges::find_if(kDayColumns, lacks)),
                    " column, and hours replace the whole week; give all seven days, with an ",
                    "empty value for one that is closed");
  }
  return absl::OkStatus();
}

}  // namespace

bool IsEvent(const Row& row) {
  return row.HasAny({kEventKind, kEventType, kEventUserId, kAnonymousId});
}

bool RecordKind::Reads(Field field) const {
  if (event) return IsRead(field);
  return field == kBusinessId || (IsRead(field) && (field < kName ? review : business));
}

absl::StatusOr<RecordKind> KindOf(const Row& row) {
  if (IsEvent(row)) return RecordKind{.event = true};
  RecordKind kind{.other = OtherKind(row)};
  if (!kind.other.empty()) return kind;
  kind.review = IsReview(row);
  kind.business = kind.review
                      ? SurelyDescribesBusiness(row)
                      : DescribesBusiness(row) || (row.Has(kBusinessId) && row.field_count() == 1);
  if (kind.review) RETURN_IF_ERROR(CheckReview(row));
  if (kind.business) RETURN_IF_ERROR(CheckBusiness(row));
  return kind;
}

}  // namespace maitre
