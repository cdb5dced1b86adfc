// The fields that Maitre knows, and what files call them.
#pragma once

#include <algorithm>
#include <bitset>
#include <initializer_list>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace maitre {

enum class Field {
  kBusinessId,
  // The fields of a review.
  kReviewId,
  kUserId,
  kText,
  kStars,
  kLiked,
  kDate,
  // The fields of a business.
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
  // A business's hours: the whole week, a column for each day, or one shift.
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
  // The fields of an event, which also has kBusinessId.
  kEventId,
  kEventKind,
  kEventTime,
  kEventUserId,
  kAnonymousId,  // Stands in for the user's id until they sign in.
  kEventType,    // Stands in for the kind.
  // The fields from here on only tell one kind of record from another, and their values are not
  // read.
  kReviewCount,
  kUserMark,
  kTipMark,
  kLikesMark,
  kCheckInMark,
  kPhotoMark,
  kAttributesMark,
  // Other sources' names for a field. The cell of one holds that name, for an error to quote.
  kTextLookalike,
  kStarsLookalike,
  kBusinessIdLookalike,
  kIgnored,  // Says nothing of a record, as a column of row numbers does.
  kOther,
};

inline constexpr size_t kFieldCount = static_cast<size_t>(Field::kOther) + 1;

// A set of fields, such as those that one record names.
class Fields {
 public:
  void Add(Field field) { bits_.set(static_cast<size_t>(field)); }
  bool Has(Field field) const { return bits_[static_cast<size_t>(field)]; }
  bool HasAny(std::initializer_list<Field> fields) const {
    return std::ranges::any_of(fields, [this](Field field) { return Has(field); });
  }
  size_t size() const { return bits_.count(); }

 private:
  std::bitset<kFieldCount> bits_;
};

inline bool IsRead(Field field) { return field < Field::kReviewCount; }

inline bool IsLookalike(Field field) {
  return field >= Field::kTextLookalike && field <= Field::kBusinessIdLookalike;
}

// The usual name of any field but kOther.
absl::string_view NameOf(Field field);

// Letter case, spaces, "_", "-" and "." do not count in a name, so "Business ID" and "businessId"
// both give "businessid".
std::string FoldName(absl::string_view name);

struct NamedColumn {
  std::string folded_name;
  Field usual = Field::kOther;   // What the name stands for in a business or a review.
  Field chosen = Field::kOther;  // What the import's options make it stand for.
};

// Finds the field that a key or column name stands for.
class FieldNames {
 public:
  // `event_kind_given` says that the import has a kind for events that name none.
  explicit FieldNames(bool event_kind_given = false);

  // Makes `name` stand for the field whose usual name is `field`.
  absl::Status Choose(absl::string_view field, absl::string_view name);

  // The field that a name stands for on its own.
  Field Find(absl::string_view name) const;

  // Puts in `fields` the field of each of one record's names. A name set by Choose is ignored if
  // the record also has that field under a usual name, because one choice applies to all files of
  // an import.
  absl::Status Resolve(absl::Span<const absl::string_view> names, std::vector<Field>& fields);

  // INVALID_ARGUMENT if a chosen name has never given its field, or a given kind had no events.
  absl::Status CheckAllUsed() const;

 private:
  struct Entry {
    Field usual = Field::kOther;
    Field chosen = Field::kOther;
    bool found = false;
    bool used = false;
  };

  // Resolves `columns_` as those of a business or a review.
  absl::Status ResolveUsual(absl::Span<const absl::string_view> names, std::vector<Field>& fields);

  bool event_kind_given_;
  bool found_events_ = false;
  absl::flat_hash_map<std::string, Entry> entries_;
  std::vector<std::pair<std::string, std::string>> chosen_;  // Each name, folded and as given.
  std::vector<NamedColumn> columns_;                         // The columns being resolved.
};

}  // namespace maitre
