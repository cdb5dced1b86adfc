#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace maitre {

// The names in a table's header, or the keys of a JSON record. The members of an object such as
// "properties" are columns too, named as "properties.item_id" is.
class Columns {
 public:
  explicit Columns(std::vector<std::string> names);

  int size() const { return static_cast<int>(names_.size()); }
  const std::string& name(int column) const { return names_[column]; }
  const std::string& folded_name(int column) const { return folded_names_[column]; }

  // The first column with this folded name, or else with it after one of the folded names `within`.
  std::optional<int> Find(absl::string_view folded_name,
                          absl::Span<const std::string> within = {}) const;

  // A later column whose name folds to the same as this one's.
  std::optional<int> TwinOf(int column) const;

  // The columns that were flattened from the list or object with this folded name, as
  // "categories/0" and "hours.Monday" are.
  absl::Span<const int> FlattenedFrom(absl::string_view folded_name) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> folded_names_;
  absl::flat_hash_map<std::string, int> first_;
  absl::flat_hash_map<int, int> twins_;
  absl::flat_hash_map<std::string, std::vector<int>> flattened_;
};

// What stands between the keys in the name of a flattened column.
inline constexpr char kKeySeparators[] = "./";

}  // namespace maitre
