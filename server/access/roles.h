#pragma once

#include <optional>

#include "absl/strings/string_view.h"

namespace maitre {

// Each role may do everything that the roles before it may.
enum class Role { kPredict, kEdit, kAdmin };

std::optional<Role> ParseRole(absl::string_view word);
absl::string_view NameOf(Role role);

// The least role that may call a method, given as "/PACKAGE.SERVICE/METHOD". It is admin for any
// method that roles.cc does not name.
Role RoleNeededFor(absl::string_view method);

}  // namespace maitre
