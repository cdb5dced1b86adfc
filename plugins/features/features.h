// The components of the plugin "features". Each is described where it is defined.
#pragma once

#include "maitre/abi.h"

namespace maitre::plugins {

const MaitreComponent* AreaComponent();
const MaitreComponent* ByHourComponent();
const MaitreComponent* ChainComponent();
const MaitreComponent* Chi2Component();
const MaitreComponent* LdaComponent();
const MaitreComponent* LsiComponent();
const MaitreComponent* MetadataComponent();
const MaitreComponent* OccasionsComponent();
const MaitreComponent* GlobePointComponent();
const MaitreComponent* SentimentComponent();
const MaitreComponent* StrongestComponent();
const MaitreComponent* TfidfComponent();
const MaitreComponent* TimePairsComponent();
const MaitreComponent* TimeRulesComponent();
const MaitreComponent* UnitComponent();
const MaitreComponent* WhitenComponent();
const MaitreComponent* WordsComponent();

}  // namespace maitre::plugins
