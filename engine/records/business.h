// Facts about a business that follow from its record.
#pragma once

#include "maitre/v1/records.pb.h"

namespace maitre {

// Whether to learn from a business and recommend it: as its record declares, or else by its
// categories.
bool IsRestaurant(const v1::Business& business);

// Whether a category names a place that serves meals, such as "Thai", "fast_food" or "Ristorante".
bool HasEatingCategory(const v1::Business& business);

// False only if the business has no such category, and has one that shows its source to list every
// kind of business: one of Yelp's top-level categories, or Google's "establishment". So a dentist
// from either is not a restaurant, but a team's own "Small plates" is.
bool HasRestaurantCategories(const v1::Business& business);

}  // namespace maitre
