#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "engine/ingest/intake.h"
#include "engine/ingest/values/geometry.h"

namespace maitre {

// Overpass may give a building only the ids of its corners, and their coordinates in other records,
// before or after it. This places each such business at their centre, once the file has ended.
class MapOutlines {
 public:
  // Keeps a record if it is a node. Otherwise, if it lists nodes, they outline `business_id`.
  absl::Status Add(const Node& record, absl::string_view business_id);

  absl::Status Finish(Intake& intake) const;

 private:
  absl::flat_hash_map<int64_t, Point> nodes_;
  std::vector<std::pair<std::string, std::vector<int64_t>>> outlines_;
  size_t corners_ = 0;
};

}  // namespace maitre
