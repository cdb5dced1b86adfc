#pragma once

#include <cstdint>
#include <vector>

#include "engine/hours/examples.h"
#include "maitre/abi.h"
#include "maitre/state.h"
#include "maitre/vocabulary.h"

namespace maitre {

// Detects restaurants outside the regions and the language that a model was trained on. There its
// error doubles while its confidence stays as high, so the confidence must not be reported.
class Familiarity {
 public:
  void Fit(const Examples& examples);

  // False if the restaurant's location is known and few training restaurants were there. The
  // location is its state, or failing that its coordinates, or failing that its city.
  bool KnowsRegion(const MaitreRestaurant& restaurant) const;

  // False if the row has a far smaller share of known words than the training reviews had.
  bool KnowsLanguage(const MaitreCorpus& corpus, const MaitreRow& row) const;

  void Transfer(sdk::State& state) { state(places_, words_, usual_share_); }

 private:
  std::vector<uint64_t> places_;  // Sorted hashes.
  sdk::Vocabulary words_;
  float usual_share_ = 0;  // The share of the training tokens that are in words_.
};

}  // namespace maitre
