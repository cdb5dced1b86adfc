// Which restaurants the chance of a closure is learned from.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/hours/closures/closure_model.h"
#include "engine/hours/examples.h"

namespace maitre {

// This bounds the time and the memory that closures add to training.
inline constexpr size_t kMaxClosureExamples = 10000;

// The positions of a sample of up to `most` restaurants, whether they list hours or not. It is
// empty if too few restaurants are marked as closed for good to learn from.
std::vector<uint32_t> SampleForClosures(absl::Span<const v1::Business> businesses,
                                        size_t most = kMaxClosureExamples);

// An example for each of these positions in snapshot.businesses() that has reviews. Those that are
// among `listed` are read from its corpus, and the others are tokenised here.
std::vector<ClosureExample> ReadClosureExamples(const Snapshot& snapshot,
                                                absl::Span<const uint32_t> sample,
                                                const Examples& listed);

}  // namespace maitre
