// The dashboard's files, which are compiled into the server.
#pragma once

#include <optional>

#include "absl/strings/string_view.h"

namespace maitre {

// Both views last as long as the program.
struct Asset {
  absl::string_view content_type;
  absl::string_view bytes;
};

// The file at the path of a URL, such as "/" or "/dashboard.js".
std::optional<Asset> FindAsset(absl::string_view path);

}  // namespace maitre
