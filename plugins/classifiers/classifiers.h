// The components of the plugin "classifiers". Each is described where it is defined.
#pragma once

#include "maitre/abi.h"

namespace maitre::plugins {

const MaitreComponent* ChoiceComponent();
const MaitreComponent* ForestComponent();
const MaitreComponent* GroupMeanComponent();
const MaitreComponent* KernelRidgeComponent();
const MaitreComponent* KnnComponent();
const MaitreComponent* LinearSvmComponent();
const MaitreComponent* LogisticComponent();
const MaitreComponent* NaiveBayesComponent();
const MaitreComponent* NetworkComponent();
const MaitreComponent* PerceptronComponent();
const MaitreComponent* RidgeComponent();
const MaitreComponent* SvmComponent();
const MaitreComponent* XgboostComponent();

}  // namespace maitre::plugins
