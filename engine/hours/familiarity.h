#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/hours/examples.h"
#include "maitre/abi.h"
#include "maitre/state.h"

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

  void Transfer(sdk::State& state);

 private:
  void Index();

  std::vector<uint64_t> places_;  // Sorted hashes.
  std::vector<uint64_t> words_;   // The same.
  float usual_share_ = 0;         // Of training tokens that are among words_.
  absl::flat_hash_set<uint64_t> known_words_;
};

}  // namespace maitre
