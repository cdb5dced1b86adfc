#include "maitre/plugin.h"

#include "plugins/classifiers/classifiers.h"

namespace maitre::plugins {

MAITRE_PLUGIN("classifiers", MAITRE_VERSION, GroupMeanComponent(), LogisticComponent(),
              RidgeComponent(), XgboostComponent())

}  // namespace maitre::plugins
