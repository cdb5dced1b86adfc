#include "engine/ingest/row.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace maitre {
namespace {

// The usual name of each field comes before its other names.
constexpr std::pair<absl::string_view, Field> kNames[] = {
    {"business_id", Field::kBusinessId},
    {"review_id", Field::kReviewId},
    {"user_id", Field::kUserId},
    {"text", Field::kText},
    {"stars", Field::kStars},
    {"liked", Field::kLiked},
    {"date", Field::kDate},
    {"name", Field::kName},
    {"address", Field::kAddress},
    {"full_address", Field::kFullAddress},
    {"city", Field::kCity},
    {"state", Field::kState},
    {"postal_code", Field::kPostalCode},
    {"phone", Field::kPhone},
    {"latitude", Field::kLatitude},
    {"longitude", Field::kLongitude},
    {"time_zone", Field::kTimeZone},
    {"timezone", Field::kTimeZone},
    {"categories", Field::kCategories},
    {"hours", Field::kHours},
    {"is_open", Field::kIsOpen},
    {"open", Field::kIsOpen},
    {"review_count", Field::kReviewCount},
    {"yelping_since", Field::kUserMark},
    {"average_stars", Field::kUserMark},
    {"likes", Field::kTipMark},
    {"compliment_count", Field::kTipMark},
    {"checkin_info", Field::kCheckInMark},
    {"time", Field::kCheckInMark},
    {"photo_id", Field::kPhotoMark},
};

}  // namespace

Field FieldNamed(absl::string_view name) {
  name = absl::StripAsciiWhitespace(name);
  for (const auto& [known, field] : kNames) {
    if (name.size() == known.size() && absl::EqualsIgnoreCase(name, known)) return field;
  }
  return Field::kOther;
}

absl::string_view NameOf(Field field) {
  return std::ranges::find(kNames, field, &std::pair<absl::string_view, Field>::second)->first;
}

bool MeansNothing(absl::string_view text) {
  return text.empty() || absl::EqualsIgnoreCase(text, "none") ||
         absl::EqualsIgnoreCase(text, "null");
}

Cell& Row::Add(Field field) {
  present_.set(static_cast<size_t>(field));
  Cell& cell = cells_[static_cast<size_t>(field)];
  cell.text.clear();
  cell.items.reset();
  return cell;
}

bool Row::HasAny(std::initializer_list<Field> fields) const {
  return std::ranges::any_of(fields, [this](Field field) { return Has(field); });
}

const Cell& Row::operator[](Field field) const {
  return Has(field) ? cells_[static_cast<size_t>(field)] : absent_;
}

}  // namespace maitre
