// The words of the sample.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "engine/sample/place.h"
#include "engine/sample/random.h"

namespace maitre::sample {

// The pattern, with each "[a|b|c]" replaced by one of its choices. Brackets do not nest.
std::string Expand(absl::string_view pattern, Random& random);

// A pronounceable word that is different for each number.
std::string MadeUpWord(int number);

// A few sentences on one visit: what was eaten and when, what the place is like, and an opinion
// that mostly agrees with the stars. Rare words are drawn from 2^vocabulary_octaves of them.
std::string WriteReview(const Place& place, int stars, int vocabulary_octaves, Random& random);

}  // namespace maitre::sample
