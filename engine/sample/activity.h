#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "engine/records/event.h"
#include "engine/sample/people.h"

namespace maitre::sample {

// A meal that the person reviewed.
struct Meal {
  const Venue* venue;
  int second;
};

// Gives `count` events of one person. They view whatever they hear of, and the more a place suits
// them, the further they go: a click, a save, and weeks later an order, a booking or a visit. They
// dismiss what does not suit them. Some of this leads up to their `meals`.
void DrawEvents(const Person& person, absl::Span<const Meal> meals, int64_t count,
                const std::vector<Area>& areas, Random& random,
                absl::FunctionRef<void(const Event&)> on_event);

}  // namespace maitre::sample
