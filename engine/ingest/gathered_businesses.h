#pragma once

#include <deque>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/records/record_sink.h"

namespace maitre {

// What one record says of a business.
struct BusinessPart {
  v1::Business business;
  FieldSet given = kAllFields;
  // Whether its hours are only some shifts of the week, whose times are not yet normalised.
  bool by_shift = false;
};

// The businesses of one import. Each may come in parts, as when hours have a file of their own, so
// all are held until the end, at about 400 bytes each.
class GatheredBusinesses {
 public:
  // Merges a part into its business, and returns whether that replaced an earlier value. Shifts are
  // added to earlier shifts. An empty field replaces nothing, unless the part gives all fields.
  // Holding more than kMaxGatheredBytes is OUT_OF_RANGE.
  absl::StatusOr<bool> Add(const BusinessPart& part);

  // Gives each business whole, in the order of their first parts.
  absl::Status ForEach(absl::FunctionRef<absl::Status(BusinessPart whole)> take) const;

 private:
  struct Packed {
    std::string business;  // Serialised, which takes a fifth of the room.
    FieldSet given;
    bool by_shift = false;
  };

  std::deque<Packed> businesses_;
  absl::flat_hash_map<std::string, Packed*> by_id_;
  size_t bytes_ = 0;
};

}  // namespace maitre
