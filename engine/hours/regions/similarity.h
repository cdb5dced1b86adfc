// How far one restaurant's listed hours bear on another's in the same region.
#pragma once

#include "absl/types/span.h"

namespace maitre {

// The noise of one listing, on the scale of Similarity. It is what shrinks a correction that rests
// on few listings. The error is flat from 1.5 to 6.
inline constexpr float kListingNoise = 4;

// The kernel of a Gaussian process over the general model's errors in a region. Its arguments are
// that model's 168 probabilities for two restaurants. All restaurants there share part of the
// error, and those with similar forecasts share more.
float Similarity(absl::Span<const float> first, absl::Span<const float> second);

}  // namespace maitre
