#pragma once

#include <array>

#include "engine/sample/kinds.h"
#include "engine/sample/schedule.h"

namespace maitre::sample {

// The truth about a restaurant, which its reviews only hint at. Branches of a chain share one.
struct Place {
  int kind;     // In kKinds.
  int cuisine;  // In kCuisines.
  std::array<bool, kTraitCount> traits;
  double quality;  // In stars above the average.
  Schedule schedule;
};

}  // namespace maitre::sample
