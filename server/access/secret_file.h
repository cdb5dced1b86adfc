#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace maitre {

// The whole of a small file, such as one of tokens or a key. An error gives the path and the cause.
absl::StatusOr<std::string> ReadSecretFile(const std::filesystem::path& file);

}  // namespace maitre
