#include "engine/ingest/row_reader.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/categories.h"
#include "engine/ingest/listed_hours.h"

namespace maitre {
namespace {

using enum Field;

bool DescribesBusiness(const Row& row) {
  return row.HasAny({kName, kAddress, kFullAddress, kCity, kState, kPostalCode, kPhone, kLatitude,
                     kLongitude, kTimeZone, kCategories, kHours, kIsOpen, kReviewCount});
}

// Which of Yelp's other records a row is, if any.
std::optional<absl::string_view> OtherKind(const Row& row) {
  if (row.HasAny({kReviewId, kStars, kLiked})) return std::nullopt;
  if (row.Has(kText)) {
    if (row.Has(kTipMark) && row.Has(kUserId) && row.Has(kDate)) return "tip";
  } else if (!row.Has(kBusinessId)) {
    if (row.Has(kUserId) && row.HasAny({kUserMark, kReviewCount})) return "user";
  } else if (!row.Has(kUserId) && !DescribesBusiness(row)) {
    if (row.Has(kPhotoMark)) return "photo";
    if (row.Has(kCheckInMark) || (row.Has(kDate) && row.field_count() == 2)) return "check-in";
  }
  return std::nullopt;
}

absl::StatusOr<absl::string_view> TextOf(const Row& row, Field field) {
  if (row[field].items) return BadInput(NameOf(field), " must be one value, not a list or object");
  return row[field].text;
}

// The text of a field that is not free text: without spaces around it, and empty if it is missing.
absl::StatusOr<absl::string_view> ValueOf(const Row& row, Field field) {
  ASSIGN_OR_RETURN(absl::string_view text, TextOf(row, field));
  text = absl::StripAsciiWhitespace(text);
  return MeansNothing(text) ? absl::string_view() : text;
}

absl::StatusOr<std::optional<double>> NumberOf(const Row& row, Field field) {
  ASSIGN_OR_RETURN(const absl::string_view text, ValueOf(row, field));
  if (text.empty()) return std::nullopt;
  // No field reaches a thousand, so a comma can only be a decimal one.
  std::string digits(text);
  std::ranges::replace(digits, ',', '.');
  double number = 0;
  if (absl::SimpleAtod(digits, &number)) return number;
  return BadInput(NameOf(field), " must be a number, not ", Quoted(text));
}

absl::StatusOr<std::optional<bool>> FlagOf(const Row& row, Field field) {
  ASSIGN_OR_RETURN(const absl::string_view text, ValueOf(row, field));
  if (text.empty()) return std::nullopt;
  bool flag = false;
  if (absl::SimpleAtob(text, &flag)) return flag;
  return BadInput(NameOf(field), " must be true, false, 1 or 0, not ", Quoted(text));
}

// The words with digits that end a town's line ("Urbana, IL 61801", "Laval, QC H7T 1C8") or begin
// it ("76133 Karlsruhe").
std::string PostalCodeIn(absl::string_view town_line) {
  const std::vector<absl::string_view> words = absl::StrSplit(town_line, ' ', absl::SkipEmpty());
  const auto is_code = [](absl::string_view word) {
    return std::any_of(word.begin(), word.end(), absl::ascii_isdigit);
  };
  const auto suffix = std::find_if_not(words.rbegin(), words.rend(), is_code).base();
  if (suffix != words.end()) return absl::StrJoin(suffix, words.end(), " ");
  return absl::StrJoin(words.begin(), std::ranges::find_if_not(words, is_code), " ");
}

// Fills in the address and postal code, where they are missing, from Yelp's older `full_address`:
// lines for the street, then one for the town.
void ApplyFullAddress(absl::string_view full_address, v1::Business& business) {
  std::vector<absl::string_view> lines =
      absl::StrSplit(full_address, absl::ByAnyChar("\r\n"), absl::SkipWhitespace());
  if (lines.empty()) return;
  if (lines.size() > 1 ||
      (!business.city().empty() && absl::StartsWith(lines.back(), business.city()))) {
    if (business.postal_code().empty()) business.set_postal_code(PostalCodeIn(lines.back()));
    lines.pop_back();
  }
  if (business.address().empty()) business.set_address(absl::StrJoin(lines, ", "));
}

absl::StatusOr<v1::Business> ToBusiness(const Row& row) {
  v1::Business business;
  ASSIGN_OR_RETURN(const absl::string_view id, ValueOf(row, kBusinessId));
  business.set_business_id(std::string(id));
  for (const auto& [field, target] : {std::pair{kName, business.mutable_name()},
                                      {kAddress, business.mutable_address()},
                                      {kCity, business.mutable_city()},
                                      {kState, business.mutable_state()},
                                      {kPostalCode, business.mutable_postal_code()},
                                      {kPhone, business.mutable_phone()},
                                      {kTimeZone, business.mutable_time_zone()}}) {
    ASSIGN_OR_RETURN(const absl::string_view text, TextOf(row, field));
    *target = std::string(text);
  }
  ASSIGN_OR_RETURN(const absl::string_view full_address, TextOf(row, kFullAddress));
  ApplyFullAddress(full_address, business);

  ASSIGN_OR_RETURN(const std::optional<double> latitude, NumberOf(row, kLatitude));
  if (latitude) business.set_latitude(*latitude);
  ASSIGN_OR_RETURN(const std::optional<double> longitude, NumberOf(row, kLongitude));
  if (longitude) business.set_longitude(*longitude);
  ASSIGN_OR_RETURN(const std::optional<bool> is_open, FlagOf(row, kIsOpen));
  business.set_closed_for_good(is_open == false);

  if (const Cell& cell = row[kCategories]; cell.items || !MeansNothing(cell.text)) {
    const std::vector<std::string> names = cell.items ? *cell.items : SplitCategories(cell.text);
    business.mutable_categories()->Assign(names.begin(), names.end());
  }
  if (const Cell& cell = row[kHours]; cell.items) {
    RETURN_IF_ERROR(ParseListedHours(*cell.items, business));
  } else if (!MeansNothing(cell.text)) {
    return BadInput("hours must be given by day, as in {\"Monday\": \"11:00-22:00\"}, not as ",
                    Quoted(cell.text));
  }
  return business;
}

}  // namespace

absl::Status RowReader::Add(const Row& row, int64_t line) {
  if (!dates_.guessing()) guessed_date_line_ = line;
  const absl::Status status = AddRecord(row);
  return status.ok() ? status : FoundAt(absl::StrCat("line ", line), status);
}

absl::Status RowReader::Finish() const {
  return FoundAt(absl::StrCat("line ", guessed_date_line_), dates_.Finish());
}

absl::Status RowReader::AddRecord(const Row& row) {
  if (const std::optional<absl::string_view> kind = OtherKind(row)) {
    ++passed_over_[*kind];
    return absl::OkStatus();
  }
  if (row.HasAny({kReviewId, kUserId, kText})) return AddReview(row);
  if (DescribesBusiness(row) || (row.Has(kBusinessId) && row.field_count() == 1)) {
    ASSIGN_OR_RETURN(v1::Business business, ToBusiness(row));
    return intake_.Add(std::move(business));
  }
  if (row.HasAny({kStars, kLiked})) return AddReview(row);
  return BadInput(
      "the record is neither a business (business_id, with name, categories or hours) nor a review "
      "(business_id, with text or stars); rename its fields to these");
}

absl::Status RowReader::AddReview(const Row& row) {
  Review review;
  ASSIGN_OR_RETURN(review.key, ValueOf(row, kReviewId));
  ASSIGN_OR_RETURN(review.business_id, ValueOf(row, kBusinessId));
  ASSIGN_OR_RETURN(review.user_id, ValueOf(row, kUserId));
  ASSIGN_OR_RETURN(review.text, TextOf(row, kText));
  ASSIGN_OR_RETURN(review.stars, NumberOf(row, kStars));
  if (!review.stars) {
    ASSIGN_OR_RETURN(const std::optional<bool> liked, FlagOf(row, kLiked));
    if (liked) review.stars = *liked ? 5 : 1;
  }
  ASSIGN_OR_RETURN(const absl::string_view date, ValueOf(row, kDate));
  if (!date.empty()) {
    ASSIGN_OR_RETURN(review.unix_seconds, dates_.Parse(date));
  }
  return intake_.Add(review);
}

}  // namespace maitre
