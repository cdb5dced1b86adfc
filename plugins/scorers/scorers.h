// The components of the plugin "scorers". Each is described where it is defined.
#pragma once

#include "maitre/abi.h"

namespace maitre::plugins {

const MaitreComponent* AffinityComponent();
const MaitreComponent* AreaShareComponent();
const MaitreComponent* BiasComponent();
const MaitreComponent* ClosenessComponent();
const MaitreComponent* CompanionsComponent();
const MaitreComponent* CovisitsComponent();
const MaitreComponent* EraComponent();
const MaitreComponent* NearbyComponent();
const MaitreComponent* NeighboursComponent();
const MaitreComponent* OwnEventsComponent();
const MaitreComponent* ProfileRidgeComponent();
const MaitreComponent* RatingTrendComponent();
const MaitreComponent* RestaurantMeanComponent();
const MaitreComponent* SameGroupComponent();
const MaitreComponent* SimilarComponent();
const MaitreComponent* StandingComponent();
const MaitreComponent* RecentActivityComponent();
const MaitreComponent* CovisitWalkComponent();

}  // namespace maitre::plugins
