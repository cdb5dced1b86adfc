#pragma once

#include <cmath>

namespace maitre {

// What an action of this weight adds to Calendar::Counts. So a view moves the clock less than a
// visit, and a dismissal not at all. It is a whole number, so that taking it away again is exact.
inline int TicksOf(float weight) {
  constexpr float kTicksPerReview = 32;
  return static_cast<int>(std::ceil(kTicksPerReview * weight));
}

}  // namespace maitre
