// The fields that Maitre reads from files. Layouts say where a file has them.
#pragma once

#include <algorithm>
#include <bitset>
#include <initializer_list>
#include <optional>

#include "absl/strings/string_view.h"

namespace maitre {

// Those that a layout can give a path have their comments in layout.proto.
enum class Field {
  kBusinessId,
  // The fields of a review. An event has kUserId too.
  kReviewId,
  kUserId,
  kText,
  kStars,
  kLiked,
  kDate,
  kCollected,
  // The fields of a business. Its hours are the whole week, a column for each day, or a row's days.
  kMonday,
  kTuesday,
  kWednesday,
  kThursday,
  kFriday,
  kSaturday,
  kSunday,
  kHours,
  kDay,
  kOpens,
  kCloses,
  kDayClosed,
  kName,
  kAddress,
  kFullAddress,
  kCity,
  kState,
  kPostalCode,
  kPhone,
  kLatitude,
  kLongitude,
  kGeometry,
  kTimeZone,
  kCategories,
  kIsOpen,
  kClosedForGood,
  kStatus,
  kIsRestaurant,
  kPrice,
  kCountry,
  kAttributes,
  kReviews,
  // Maitre's own export has these.
  kUnknownDays,
  kNeverOpen,
  kHoursText,
  kVerdict,
  // Either may say that the hours are a model's, and not a listing.
  kSource,
  kInferred,
  // The fields of an event.
  kEventId,
  kAnonymousId,
  kEventKind,
  kEventType,
  kEventTime,
};

inline constexpr size_t kFieldCount = static_cast<size_t>(Field::kEventTime) + 1;

inline constexpr std::initializer_list<Field> kDayColumns = {
    Field::kMonday, Field::kTuesday,  Field::kWednesday, Field::kThursday,
    Field::kFriday, Field::kSaturday, Field::kSunday};

// A set of fields, such as those that one record names.
class Fields {
 public:
  void Add(Field field) { bits_.set(static_cast<size_t>(field)); }
  bool Has(Field field) const { return bits_[static_cast<size_t>(field)]; }
  bool HasAny(std::initializer_list<Field> fields) const {
    return std::ranges::any_of(fields, [this](Field field) { return Has(field); });
  }
  size_t size() const { return bits_.count(); }

  // Whether they give hours for the days that the row names.
  bool HasShift() const {
    return Has(Field::kDay) && HasAny({Field::kOpens, Field::kCloses, Field::kHours});
  }
  // Whether they give hours, in any form.
  bool HasHours() const { return Has(Field::kHours) || HasAny(kDayColumns) || HasShift(); }

 private:
  std::bitset<kFieldCount> bits_;
};

// The field's own name, such as "business_id".
absl::string_view NameOf(Field field);

// The field whose own name this is, in any spelling that FoldName allows.
std::optional<Field> FieldNamed(absl::string_view name);

}  // namespace maitre
