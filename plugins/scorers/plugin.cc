#include "maitre/plugin.h"

#include "plugins/scorers/scorers.h"

namespace maitre::plugins {

MAITRE_PLUGIN("scorers", MAITRE_VERSION, AffinityComponent(), AreaShareComponent(), BiasComponent(),
              ClosenessComponent(), CompanionsComponent(), CovisitsComponent(), EraComponent(),
              NearbyComponent(), NeighboursComponent(), OwnEventsComponent(),
              ProfileRidgeComponent(), RestaurantMeanComponent(), SameGroupComponent(),
              SimilarComponent(), StandingComponent(), RecentActivityComponent(),
              CovisitWalkComponent(), RatingTrendComponent())

}  // namespace maitre::plugins
