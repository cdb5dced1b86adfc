#include "maitre/plugin.h"

#include "plugins/scorers/scorers.h"

namespace maitre::plugins {

MAITRE_PLUGIN("scorers", MAITRE_VERSION, BiasComponent(), CompanionsComponent(),
              CovisitsComponent(), EraComponent(), NearbyComponent(), NeighboursComponent(),
              ProfileRidgeComponent(), RestaurantMeanComponent(), SameGroupComponent(),
              SimilarComponent(), StandingComponent())

}  // namespace maitre::plugins
