#pragma once

#include <vector>

#include "maitre/v1/study.pb.h"

namespace maitre {

// The experiments of "Yelp Restaurants' Open Hours", by Bakouch, Boch and Favreau.
std::vector<v1::Study> HoursStudies();

}  // namespace maitre
