#include "maitre/plugin.h"

#include "plugins/features/features.h"

namespace maitre::plugins {

MAITRE_PLUGIN("features", MAITRE_VERSION, AreaComponent(), ByHourComponent(), ChainComponent(),
              Chi2Component(), LdaComponent(), LsiComponent(), MetadataComponent(),
              OccasionsComponent(), GlobePointComponent(), SentimentComponent(),
              StrongestComponent(), TfidfComponent(), TimePairsComponent(), TimeRulesComponent(),
              UnitComponent(), WhitenComponent(), WordsComponent())

}  // namespace maitre::plugins
