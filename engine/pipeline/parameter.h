// The parameters that components declare, and the values that users give them.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "maitre/abi.h"

namespace maitre {

inline absl::Span<const MaitreParameter> ParametersOf(const MaitreComponent& component) {
  return {component.parameters, component.parameter_count};
}

// Such as "an integer from 1 to 3".
std::string AllowedValues(const MaitreParameter& parameter);

// Checks a value, and gives it as a number if it is one, or else 0.
absl::StatusOr<double> ParseValue(const MaitreParameter& parameter, const std::string& text);

// Whether a declaration is complete, and allows its own default.
absl::Status CheckDeclaration(const MaitreParameter& parameter);

}  // namespace maitre
