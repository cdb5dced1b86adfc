#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace maitre {

// The names in one string of categories: separated by semicolons if it has any, or else by commas.
// Yelp's names that hold a comma, such as "Beer, Wine & Spirits", stay whole.
std::vector<std::string> SplitCategories(absl::string_view text);

}  // namespace maitre
