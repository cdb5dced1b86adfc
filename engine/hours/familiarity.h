#pragma once

#include <cstdint>
#include <vector>

#include "engine/hours/examples.h"
#include "maitre/abi.h"
#include "maitre/state.h"
#include "maitre/vocabulary.h"

namespace maitre {

// The regions and the language that a model's accuracy was measured on. A model does not travel:
// abroad it is wrong twice as often, and no less so where it is sure.
class Familiarity {
 public:
  void Fit(const Examples& examples);

  // False if the restaurant has a place, and few training restaurants were there. Its state decides
  // if it has one, or else its coordinates, or else its city.
  bool KnowsRegion(const MaitreRestaurant& restaurant) const;

  // False if the row's words are far more often strange than those of the training reviews.
  bool KnowsLanguage(const MaitreCorpus& corpus, const MaitreRow& row) const;

  void Transfer(sdk::State& state) { state(places_, words_, usual_share_); }

 private:
  std::vector<uint64_t> places_;  // Sorted hashes.
  sdk::Vocabulary words_;
  float usual_share_ = 0;  // Of training tokens that are among words_.
};

}  // namespace maitre
