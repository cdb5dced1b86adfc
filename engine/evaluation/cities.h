// Cities, as an evaluation holds them out and reports on them.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// "Las Vegas, NV", or as much of that as is known.
std::string CityOf(const v1::Business& business);

// Whether a business is in this city, whatever its letter case, punctuation and spacing.
bool IsIn(const v1::Business& business, absl::string_view city);

// The same for a region, which may be a city with its state, a city alone or a state alone.
bool IsInRegion(const v1::Business& business, absl::string_view region);

}  // namespace maitre
