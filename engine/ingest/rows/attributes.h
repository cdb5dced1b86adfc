#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/ingest/gathered_businesses.h"
#include "engine/ingest/rows/row.h"

namespace maitre {

// Gathers the plain fields of one record as a business's attributes. A missing value becomes an
// empty one, which removes a stored attribute of that name.
class AttributeReader {
 public:
  // The arguments must outlive the reader. The names of values that are not kept go to `unread`.
  AttributeReader(const Row& row, PackedAttributes& attributes, std::vector<std::string>& unread)
      : row_(row), attributes_(attributes), unread_(unread) {}

  // Keeps a value if it is one short text, number or flag.
  void AddPlain(absl::string_view name, const Node& value);
  // Keeps the members of an object, at any depth, under names such as "Parking.street".
  void AddMembers(const Node& attributes) { AddNested("", attributes); }

 private:
  void AddNested(const std::string& name, const Node& packed);
  void AddList(const std::string& name, const Node& list);
  void Keep(absl::string_view name, absl::string_view text);

  const Row& row_;
  PackedAttributes& attributes_;
  std::vector<std::string>& unread_;
};

}  // namespace maitre
