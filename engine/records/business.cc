#include "engine/records/business.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"

namespace maitre {
namespace {

constexpr absl::string_view kOtherTopLevelCategories[] = {
    "Active Life",
    "Arts & Entertainment",
    "Automotive",
    "Beauty & Spas",
    "Education",
    "Event Planning & Services",
    "Financial Services",
    "Food",
    "Health & Medical",
    "Home Services",
    "Hotels & Travel",
    "Local Flavor",
    "Local Services",
    "Mass Media",
    "Nightlife",
    "Pets",
    "Professional Services",
    "Public Services & Government",
    "Real Estate",
    "Religious Organizations",
    "Shopping",
};

}  // namespace

bool IsRestaurant(const v1::Business& business) {
  return business.has_is_restaurant() ? business.is_restaurant()
                                      : HasRestaurantCategories(business);
}

bool HasRestaurantCategories(const v1::Business& business) {
  const auto has = [&](absl::string_view wanted) {
    return std::ranges::any_of(business.categories(), [&](const std::string& category) {
      return absl::EqualsIgnoreCase(category, wanted);
    });
  };
  return has("Restaurants") || std::ranges::none_of(kOtherTopLevelCategories, has);
}

}  // namespace maitre
