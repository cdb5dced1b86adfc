#pragma once

#include <bitset>
#include <deque>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/ingest/values/listed_hours.h"
#include "engine/records/record_sink.h"

namespace maitre {

// The fields that change together with the hours.
inline constexpr FieldSet kHoursFields(1U << v1::Business::kHoursFieldNumber |
                                       1U << v1::Business::kUnknownDaysFieldNumber |
                                       1U << v1::Business::kNeverOpenFieldNumber |
                                       1U << v1::Business::kHoursTextFieldNumber |
                                       1U << v1::Business::kVerdictFieldNumber);

// How the hours of a business were written.
struct HoursOrigin {
  int file =
      0;  // The number of their file. It is 0 for a typed record and for Maitre's own export.
  // Whether they are only some shifts of the week, whose times are not yet normalised.
  bool by_shift = false;
  std::bitset<7> closed_days;  // Those that such shifts call closed, from Monday.
  bool lost_shift = false;     // A shift could not be read, so the week has a gap.
  bool names_no_day = false;   // They are times alone, which were taken to be daily.
  HoursNotes notes;
  absl::Status fault;  // Why only their text is kept, if that is so.
};

// Attributes in one buffer. A protobuf map takes several times as long to fill, copy and store.
class PackedAttributes {
 public:
  // Neither has a NUL.
  void Add(absl::string_view name, absl::string_view value);
  // Adds the other's after these, and keeps one value for each name.
  void Merge(const PackedAttributes& later);
  // Of the values for one name, the last that is not empty wins.
  void CopyTo(v1::Business& business) const;

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;  // Names and values in turn, each ended by a NUL.
};

// What one record says of a business.
struct BusinessPart {
  v1::Business business;
  FieldSet given = kAllFields;
  PackedAttributes attributes;  // Those from a file, which are not yet in `business`.
  HoursOrigin hours;
  bool by_category = false;    // Whether it has one category, and other rows may have more.
  bool doubtful_name = false;  // Whether its name may be a reviewer's or a dish's.
  bool is_entry = false;       // Whether a file lists it, as opposed to a review or a row of hours.
};

// The businesses of one import. Each may come in parts, as when hours have a file of their own, so
// all are held until the end, at about 400 bytes each.
class GatheredBusinesses {
 public:
  // Merges a part into its business, and returns whether that replaced an earlier value. Rows that
  // differ only in their shifts or categories add those up, and attributes merge by name. An empty
  // field replaces nothing, unless the part gives all fields.
  // Holding more than kMaxGatheredBytes is OUT_OF_RANGE.
  absl::StatusOr<bool> Add(const BusinessPart& part);

  // Gives each business whole, in the order of their first parts.
  absl::Status ForEach(absl::FunctionRef<absl::Status(BusinessPart whole)> take) const;

 private:
  struct Packed {
    BusinessPart Unpack() const;
    size_t size() const { return business.size() + attributes.bytes().size(); }

    std::string business;  // Serialised, which takes a fifth of the room.
    FieldSet given;
    PackedAttributes attributes;
    HoursOrigin hours;
    bool by_category = false;
    bool doubtful_name = false;
    bool is_entry = false;
  };

  std::deque<Packed> businesses_;
  absl::flat_hash_map<std::string, Packed*> by_id_;
  size_t bytes_ = 0;
};

}  // namespace maitre
