// The parameters that components declare, and the values that users give them.
#pragma once

#include <google/protobuf/map.h>

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "maitre/abi.h"

namespace maitre {

inline absl::Span<const MaitreParameter> ParametersOf(const MaitreComponent& component) {
  return {component.parameters, component.parameter_count};
}

// Describes the values that a parameter allows, as in "an integer from 1 to 3".
std::string AllowedValues(const MaitreParameter& parameter);

// A checked value.
struct Value {
  std::string text;
  double number;  // 0 unless the parameter is an integer or a number.
};

// A value for each declared parameter, in order: the one given, or else its default. An error names
// the owner, and lists the known names or the values allowed.
absl::StatusOr<std::vector<Value>> CheckValues(
    absl::string_view owner, absl::Span<const MaitreParameter> declared,
    const google::protobuf::Map<std::string, std::string>& given);

// Whether a declaration is complete, and allows its own default.
absl::Status CheckDeclaration(const MaitreParameter& parameter);

}  // namespace maitre
