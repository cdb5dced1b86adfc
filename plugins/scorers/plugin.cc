#include "maitre/plugin.h"

#include "plugins/scorers/scorers.h"

namespace maitre::plugins {

MAITRE_PLUGIN("scorers", MAITRE_VERSION, BiasComponent(), CovisitsComponent(), NearbyComponent(),
              NeighboursComponent(), ProfileRidgeComponent(), RestaurantMeanComponent(),
              SimilarComponent())

}  // namespace maitre::plugins
