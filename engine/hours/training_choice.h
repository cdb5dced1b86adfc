// Which restaurants a recipe learns from.
#pragma once

#include "absl/status/statusor.h"
#include "engine/hours/examples.h"
#include "engine/pipeline/recipe.h"
#include "maitre/component.h"

namespace maitre {

// Settings of every recipe for hours.
inline constexpr MaitreParameter kMinReviews = sdk::Integer(
    "min_reviews", "0", 0, 1e9, "Learn only from restaurants with at least this many reviews.");
inline constexpr MaitreParameter kRestaurants = sdk::Integer(
    "restaurants", "0", 0, 1e9, "Learn from at most this many restaurants; 0 for all.");

// Those that the two settings allow. A smaller sample is part of a larger one, and choosing again
// changes nothing. FAILED_PRECONDITION if fewer than two are left.
absl::StatusOr<Examples> ChooseTraining(const Recipe& recipe, const Examples& examples);

}  // namespace maitre
