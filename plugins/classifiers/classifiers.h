// The components of the plugin "classifiers". Each is described where it is defined.
#pragma once

#include "maitre/abi.h"

namespace maitre::plugins {

const MaitreComponent* GroupMeanComponent();
const MaitreComponent* LogisticComponent();
const MaitreComponent* RidgeComponent();
const MaitreComponent* XgboostComponent();

}  // namespace maitre::plugins
