// The fields that Maitre knows, and what files call them.
#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace maitre {

enum class Field {
  kBusinessId,
  // Of reviews.
  kReviewId,
  kUserId,
  kText,
  kStars,
  kLiked,
  kDate,
  // Of businesses.
  kName,
  kAddress,
  kFullAddress,
  kCity,
  kState,
  kPostalCode,
  kPhone,
  kLatitude,
  kLongitude,
  kTimeZone,
  kCategories,
  kIsOpen,
  kClosedForGood,
  kIsRestaurant,
  // Of their hours: the whole week, a column for each day, or one shift.
  kHours,
  kUnknownDays,
  kVerdict,
  kMonday,
  kTuesday,
  kWednesday,
  kThursday,
  kFriday,
  kSaturday,
  kSunday,
  kDay,
  kOpens,
  kCloses,
  // Either may say that the hours are a model's, and not a listing.
  kSource,
  kInferred,
  // From here on they only tell one kind of record from another, and their values are not read.
  kReviewCount,
  kUserMark,
  kTipMark,
  kCheckInMark,
  kPhotoMark,
  kAttributesMark,
  kOther,
};

inline constexpr size_t kFieldCount = static_cast<size_t>(Field::kOther) + 1;

inline bool IsRead(Field field) { return field < Field::kReviewCount; }

// The usual name of any field but kOther.
absl::string_view NameOf(Field field);

// Finds the field that a key or column name stands for. Letter case, spaces, "_", "-" and "." do
// not count, so "Business ID" and "businessId" are both business_id.
class FieldNames {
 public:
  struct Match {
    Field field = Field::kOther;
    // Whether the user chose this name. It then wins over the field's usual one.
    bool chosen = false;
  };

  FieldNames();

  // Makes `name` stand for the field whose usual name is `field`.
  absl::Status Choose(absl::string_view field, absl::string_view name);

  Match Find(absl::string_view name);

  // INVALID_ARGUMENT if a chosen name has never been found, as it is then probably mistyped.
  absl::Status CheckAllFound() const;

 private:
  struct Entry {
    Match match;
    bool found = false;
  };

  // Valid until the next call.
  const std::string& Fold(absl::string_view name);

  absl::flat_hash_map<std::string, Entry> entries_;
  std::vector<std::pair<std::string, std::string>> chosen_;  // Folded, and as given.
  std::string folded_;
};

}  // namespace maitre
