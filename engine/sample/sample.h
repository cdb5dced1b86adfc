// Synthetic restaurants, reviews and events, with hours and tastes planted in them for a model to
// find. Every town, business, person and sentence is made up. The same options give the same
// records with any compiler and standard library.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "engine/records/event.h"
#include "engine/records/review.h"
#include "engine/records/snapshot.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// A size left at zero keeps its usual proportion to the first one that is given. With none given
// there are 600 restaurants, 9,000 users and 25,000 reviews.
struct SampleOptions {
  uint64_t seed = 1;
  // The sample also has one shop for every 50 restaurants.
  int restaurants = 0;
  // One user in 30 is a regular, and regulars write half of the reviews. Some users write none.
  int users = 0;
  int reviews = 0;
  // This does not affect the businesses or the reviews.
  int events_per_review = 0;
};

// Gives every business, then each person's reviews and events. The bytes of those last only for the
// call, and an event has no key.
void GenerateSample(
    const SampleOptions& options, absl::FunctionRef<void(const v1::Business&)> on_business,
    absl::FunctionRef<void(const Review&)> on_review,
    absl::FunctionRef<void(const Event&)> on_event = [](const Event&) {});

// The same records, in memory.
Snapshot SampleSnapshot(const SampleOptions& options = {});

}  // namespace maitre
