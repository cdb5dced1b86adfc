#include "engine/ingest/layouts/record_kind.h"

#include <array>
#include <string>

#include "absl/strings/match.h"
#include "engine/ingest/bad_input.h"

namespace maitre {
namespace {

using enum Field;

// What the columns would mean in one kind of record.
struct Reading {
  Reading(const std::vector<Binding>& bindings, const Columns& columns)
      : has_review_count(columns.Find("reviewcount").has_value()) {
    for (const Binding& binding : bindings) {
      if (!binding.column() && !binding.chosen) continue;
      any.Add(binding.field);
      if (binding.sure) sure.Add(binding.field);
      if (const std::optional<int> column = binding.column()) {
        names[static_cast<size_t>(binding.field)] = columns.name(*column);
      }
    }
  }

  const std::string& ColumnOf(Field field) const { return names[static_cast<size_t>(field)]; }
  bool IsCalled(Field field, absl::string_view folded) const {
    return FoldName(ColumnOf(field)) == folded;
  }

  Fields any;
  Fields sure;  // Those that are chosen, or have their own names.
  std::array<std::string, kFieldCount> names;
  bool has_review_count;
};

// The usual layout's other names for `name`, such as "restaurant_name", all say whose name it is.
bool HasBusinessName(const Reading& row) {
  return row.any.Has(kName) && !row.IsCalled(kName, "name");
}

// In a row with a review, a name or a city could be the reviewer's. These fields can only be a
// business's.
bool SurelyDescribesBusiness(const Reading& row) {
  return row.any.HasHours() || row.any.Has(kIsOpen) ||
         (row.any.Has(kCategories) &&
          (HasBusinessName(row) || !row.IsCalled(kCategories, "category"))) ||
         (row.any.Has(kName) && row.any.Has(kLatitude)) ||
         row.sure.HasAny({kAddress, kFullAddress, kLatitude, kLongitude, kCategories,
                          kClosedForGood, kIsRestaurant});
}

bool DescribesMoreThanName(const Reading& row) {
  return SurelyDescribesBusiness(row) || HasBusinessName(row) || row.has_review_count ||
         row.any.HasAny({kAddress, kCity, kState, kPostalCode, kPhone, kTimeZone, kLatitude,
                         kCategories, kClosedForGood, kPrice});
}

bool DescribesBusiness(const Reading& row) {
  return row.any.HasAny({kName, kAttributes, kCountry}) || DescribesMoreThanName(row);
}

// Whether only an event would have these columns. Businesses have a "type" or a "kind" too.
bool HasEventOnlyColumn(const Reading& event) {
  const bool plain_kind = event.IsCalled(kEventKind, "kind") ||
                          event.IsCalled(kEventKind, "action") ||
                          event.IsCalled(kEventKind, "activity");
  return event.any.HasAny({kEventId, kAnonymousId}) || (event.any.Has(kEventKind) && !plain_kind);
}

bool IsEvent(const Reading& row, const Reading& event, bool kind_given) {
  if (row.sure.HasAny({kReviewId, kText, kStars, kLiked}) || row.has_review_count) return false;
  const bool sure = HasEventOnlyColumn(event);
  const bool has_kind = event.any.HasAny({kEventKind, kEventType});
  if (!kind_given && !sure && !has_kind) return false;
  // A log also has events with no user or no business. They must be recognised as events, so that
  // the import can be told to ignore their kind.
  const bool own_id = row.sure.Has(kBusinessId);
  if (!event.any.HasAny({kUserId, kAnonymousId}) || !event.any.Has(kBusinessId)) {
    return sure && has_kind && !own_id;
  }
  if (!sure && row.any.Has(kStars)) return false;
  if (own_id && (row.any.HasAny({kHours, kMonday, kIsOpen}) ||
                 row.sure.HasAny({kCategories, kOpens, kClosedForGood, kIsRestaurant}))) {
    return false;
  }
  // A booking has the guest's name and comment, and an order has an address.
  if (kind_given) return true;
  if (!sure && row.any.Has(kText)) return false;
  if (!own_id) return true;
  // What remains may be a business with its owner, or an event with the place where its user was.
  if (row.sure.HasAny({kAddress, kFullAddress, kLatitude, kLongitude})) {
    return sure && !row.sure.Has(kName);
  }
  if (row.sure.Has(kUserId)) return true;
  return !row.sure.Has(kName) &&
         (sure || !row.sure.HasAny({kCity, kState, kPostalCode, kPhone, kTimeZone}));
}

// A business may have an average rating, a comment or an owner, but seldom two of them.
absl::StatusOr<bool> IsReview(const Reading& row) {
  if (row.sure.HasAny({kReviewId, kText})) return true;
  if (absl::StartsWithIgnoreCase(row.ColumnOf(kText), "review")) return true;
  const bool rated = row.any.HasAny({kStars, kLiked});
  if (row.any.Has(kUserId) && rated) return true;
  if (row.sure.Has(kUserId) && !SurelyDescribesBusiness(row)) return true;
  if (!DescribesBusiness(row)) return rated || row.any.Has(kText);
  if (!row.any.Has(kText) || (!rated && DescribesMoreThanName(row))) return false;
  const std::string column = Quoted(row.ColumnOf(kText));
  return BadInput(column, " may be a review or a note on a business; for reviews give --column ",
                  "text=", column, ", and for businesses rename that column");
}

// Tables of people and of orders have an id, a name and an address too.
bool CanOnlyBeBusiness(const Reading& row) {
  return row.any.HasHours() || row.any.Has(kCategories) || HasBusinessName(row);
}

// `business` is the row's reading as a business alone, whose id may be a bare "id".
absl::Status CheckBusiness(const Reading& row, const Reading& business) {
  if (row.sure.HasAny({kStars, kLiked}) && !DescribesMoreThanName(row)) {
    return BadInput("a name and a rating may be a business's or a reviewer's; for reviews give ",
                    "--column user_id=name, and for businesses remove the rating");
  }
  if (business.sure.Has(kBusinessId) || !business.any.Has(kBusinessId)) return absl::OkStatus();
  if (CanOnlyBeBusiness(row) || (!business.IsCalled(kBusinessId, "id") && !row.any.Has(kUserId))) {
    return absl::OkStatus();
  }
  return BadInput("no column shows that these are businesses; if they are, give --column ",
                  "business_id=", Quoted(business.ColumnOf(kBusinessId)),
                  ", and if they are events, give their kind, as in --event-kind booking");
}

}  // namespace

absl::StatusOr<RecordKind> KindOf(const Layout& usual, const ChosenPaths& chosen,
                                  const Columns& columns, bool event_kind_given) {
  const auto read_as = [&](RecordKind kind) {
    return Reading(Bind(usual, kind, chosen, columns), columns);
  };
  const Reading row = read_as({.business = true, .review = true});
  if (IsEvent(row, read_as({.event = true}), event_kind_given)) return RecordKind{.event = true};
  ASSIGN_OR_RETURN(const bool review, IsReview(row));
  if (review) {
    const bool joined = SurelyDescribesBusiness(row);
    return RecordKind{
        .business = joined || HasBusinessName(row), .review = true, .name_only = !joined};
  }
  if (!DescribesBusiness(row) && !(row.any.Has(kBusinessId) && columns.size() == 1)) {
    return RecordKind{};
  }
  const bool names_business = row.any.Has(kBusinessId) && !row.IsCalled(kBusinessId, "id");
  const bool about_business =
      !row.any.Has(kName) || (row.any.Has(kUserId) && !CanOnlyBeBusiness(row));
  const RecordKind kind = {.business = true, .has_own_id = names_business && about_business};
  RETURN_IF_ERROR(CheckBusiness(row, read_as(kind)));
  return kind;
}

}  // namespace maitre
