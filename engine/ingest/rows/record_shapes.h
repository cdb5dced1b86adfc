#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "engine/ingest/layouts/layouts.h"

namespace maitre {

// What is worked out once for all records that have the same columns.
struct Shape {
  Columns columns;
  absl::StatusOr<Mapping> mapping;
  bool noted = false;  // Whether the import has been told of it.
  // For each of the mapping's spares, whether there is nothing more to report on it.
  std::vector<bool> reported;
};

// Finds the shape of each JSON record, and remembers those that it has seen lately.
class RecordShapes {
 public:
  using Map = std::function<absl::StatusOr<Mapping>(const Columns&)>;

  // `layouts` must outlive this.
  RecordShapes(const Layouts& layouts, Map map) : layouts_(layouts), map_(std::move(map)) {}

  // Puts the value of each column in `cells`.
  std::shared_ptr<Shape> Of(const Node& record, std::vector<const Node*>& cells);

 private:
  void ListMembers(const Node& object, const std::string& prefix, std::vector<const Node*>& cells);

  const Layouts& layouts_;
  Map map_;
  std::string names_;  // Those of the current record, each ended by a NUL.
  std::string last_names_;
  std::shared_ptr<Shape> last_;
  absl::flat_hash_map<std::string, std::shared_ptr<Shape>> seen_;
  size_t seen_bytes_ = 0;
};

}  // namespace maitre
