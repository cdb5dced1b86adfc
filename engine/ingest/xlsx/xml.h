// Reads the XML parts of a workbook with Orcus.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace maitre::xlsx {

// Names have no namespace prefix, as writers choose their own, and Strict workbooks have other
// namespaces for the same names.
struct Element {
  // Empty if there is no such attribute.
  absl::string_view Attribute(absl::string_view attribute) const;
  // Whether a boolean attribute is present and true.
  bool Flag(absl::string_view attribute) const;

  absl::string_view name;
  const Element* parent = nullptr;  // The root's parent is an element with no name.
  std::vector<std::pair<absl::string_view, std::string>> attributes;
  std::string text;
};

using VisitElement = absl::FunctionRef<absl::Status(const Element&)>;

// Visits each element at its end tag, so children come before their parent, and stops at the first
// error. XML that is malformed or too deep is INVALID_ARGUMENT. Orcus aborts on some such XML,
// which is why only the converter's process may call this.
absl::Status ReadXml(const std::string& xml, VisitElement visit);

// The error for a workbook that breaks the rules of its format.
absl::Status Damaged(absl::string_view cause);

}  // namespace maitre::xlsx
