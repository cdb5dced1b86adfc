// Telling the caller which part of a filter matches nothing.
#pragma once

#include "absl/status/status.h"
#include "engine/taste/serving/serving_index.h"
#include "maitre/v1/recommendation.pb.h"

namespace maitre {

// Adds to `unmatched` each city, category and attribute in a filter that no restaurant has.
void AddUnknownValues(const Facets& facets, const v1::RestaurantFilter& filter,
                      v1::RecommendResponse& response);

// For an empty list: applies the filter's parts one after another to the candidates, or else to all
// restaurants on offer, and adds the first that leaves none, unless `unmatched` names it already.
// With `unlisted_may_be_open`, a restaurant whose listing does not say counts as open.
absl::Status AddEmptyingPart(const ServingIndex& index, const v1::RestaurantFilter& filter,
                             Candidates candidates, bool unlisted_may_be_open,
                             v1::RecommendResponse& response);

}  // namespace maitre
