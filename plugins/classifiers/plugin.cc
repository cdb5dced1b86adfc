#include "maitre/plugin.h"

#include "plugins/classifiers/classifiers.h"

namespace maitre::plugins {

MAITRE_PLUGIN("classifiers", MAITRE_VERSION, ChoiceComponent(), ForestComponent(),
              GroupMeanComponent(), KernelRidgeComponent(), KnnComponent(), LinearSvmComponent(),
              LogisticComponent(), NaiveBayesComponent(), NetworkComponent(), PerceptronComponent(),
              RidgeComponent(), SvmComponent(), XgboostComponent())

}  // namespace maitre::plugins
