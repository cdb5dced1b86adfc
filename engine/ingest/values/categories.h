#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// The names in one string of categories: separated by semicolons if it has any, or else by commas.
// Yelp's names that hold a comma, such as "Beer, Wine & Spirits", stay whole.
std::vector<std::string> SplitCategories(absl::string_view text);

// Keeps the first of each name, whatever its letter case.
void RemoveRepeatedCategories(v1::Business& business);

}  // namespace maitre
