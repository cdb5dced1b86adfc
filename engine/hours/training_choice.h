// Which restaurants a recipe learns from.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/hours/examples.h"
#include "engine/pipeline/recipe.h"
#include "maitre/component.h"

namespace maitre {

// Settings of every recipe for hours.
inline constexpr MaitreParameter kMinReviews = sdk::Integer(
    "min_reviews", "0", 0, 1e9, "Learn only from restaurants with at least this many reviews.");
// The default is above the size of Yelp's public data, and keeps training within about 10 GB.
inline constexpr MaitreParameter kRestaurants = sdk::Integer(
    "restaurants", "60000", 0, 1e9, "Learn from at most this many restaurants; 0 for all.");

inline constexpr size_t kMinToTrain = 2;

// The examples that the two settings allow. A smaller sample is a subset of a larger one, and
// choosing again changes nothing. FAILED_PRECONDITION if they are too few, or all list the same
// week.
absl::StatusOr<Examples> ChooseTraining(const Recipe& recipe, const Examples& examples);

// The number of examples that the two settings allow.
size_t CountTraining(const Recipe& recipe, const Examples& examples);

// FAILED_PRECONDITION if there are several restaurants, and no hour at which one is listed as open
// and another as closed. A model would give that week to everyone, and seem never to be wrong.
absl::Status CheckWeeksDiffer(const Examples& examples);

// The positions of the restaurants to learn closures from. The setting `restaurants` bounds them
// too.
std::vector<uint32_t> ChooseForClosures(const Recipe& recipe,
                                        absl::Span<const v1::Business> businesses);

// The ids of the restaurants whose reviews training needs: those that ChooseTraining would keep or,
// if that depends on the reviews, all that list hours; and those of ChooseForClosures.
std::vector<std::string> NeededForTraining(const Recipe& recipe,
                                           absl::Span<const v1::Business> businesses);

}  // namespace maitre
