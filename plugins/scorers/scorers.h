// The components of the plugin "scorers". Each is described where it is defined.
#pragma once

#include "maitre/abi.h"

namespace maitre::plugins {

const MaitreComponent* BiasComponent();
const MaitreComponent* CovisitsComponent();
const MaitreComponent* NearbyComponent();
const MaitreComponent* NeighboursComponent();
const MaitreComponent* ProfileRidgeComponent();
const MaitreComponent* RestaurantMeanComponent();
const MaitreComponent* SimilarComponent();

}  // namespace maitre::plugins
