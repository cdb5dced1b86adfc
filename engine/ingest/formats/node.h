// What a file holds, whatever its format. A record is an object, and so is a table's row, whose
// members are its cells.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace maitre {

struct Node {
  enum class Type { kText, kList, kObject };

  bool is_text() const { return type == Type::kText; }
  bool is_list() const { return type == Type::kList; }
  bool is_object() const { return type == Type::kObject; }
  bool empty() const { return text.empty() && parts.empty(); }

  Type type = Type::kText;
  std::string name;         // Its key, if it is a member of an object.
  std::string text;         // Numbers and flags are text too, and a null is empty.
  std::vector<Node> parts;  // The items of a list, or the members of an object.
};

// Letter case, spaces, "_", "-", ".", "/" and ":" do not count in a name, so "Business ID" and
// "businessId" both give "businessid".
std::string FoldName(absl::string_view name);

// The first member of an object whose name folds to `folded_name`, or null.
const Node* MemberOf(const Node& object, absl::string_view folded_name);

// Whether text is one of the ways in which exports write a missing value, such as "", "None",
// "null", R's "NA" or PostgreSQL's "\N".
bool IsNullMarker(absl::string_view text);

std::optional<double> ParseNumber(absl::string_view text);

// Reads true or false in any usual spelling, such as "t", "No" or "1.0".
std::optional<bool> ParseFlag(absl::string_view text);

}  // namespace maitre
