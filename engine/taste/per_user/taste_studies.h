// The write-up on per-user models, as a recipe and as a study.
#pragma once

#include <string>
#include <vector>

#include "maitre/v1/study.pb.h"

namespace maitre {

// The write-up's twelve combinations of features and classifier.
std::vector<std::string> PaperGrid();

std::vector<v1::Study> TasteStudies();

}  // namespace maitre
