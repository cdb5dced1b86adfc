// Facts about a business that follow from its record.
#pragma once

#include "maitre/v1/records.pb.h"

namespace maitre {

// Whether to learn from a business and recommend it: as its record declares, or else by its
// categories.
bool IsRestaurant(const v1::Business& business);

// False only if the business lacks the category "Restaurants" and has another of Yelp's top-level
// categories. So a dentist from Yelp is not a restaurant, but a "Mexican" from another source is.
bool HasRestaurantCategories(const v1::Business& business);

}  // namespace maitre
