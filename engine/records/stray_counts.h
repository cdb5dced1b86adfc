#pragma once

#include <cstdint>

namespace maitre {

// The records of a revision whose business it does not have. They are stored, but no snapshot holds
// them.
struct StrayCounts {
  int64_t reviews = 0;
  int64_t events = 0;
};

}  // namespace maitre
