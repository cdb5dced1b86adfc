#include "maitre/plugin.h"

#include "plugins/classifiers/classifiers.h"

namespace maitre::plugins {

MAITRE_PLUGIN("classifiers", MAITRE_VERSION, ForestComponent(), GroupMeanComponent(),
              KnnComponent(), LinearSvmComponent(), LogisticComponent(), NaiveBayesComponent(),
              PerceptronComponent(), RidgeComponent(), SvmComponent(), XgboostComponent())

}  // namespace maitre::plugins
