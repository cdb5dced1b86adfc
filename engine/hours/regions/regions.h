#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/hours/recipes/estimator.h"
#include "engine/hours/regions/correction.h"
#include "engine/hours/regions/places.h"
#include "maitre/state.h"

namespace maitre {

// What a model knows of each area and city that it has listings from: how to correct the general
// model there, and whether the result can be relied on. Both are decided by held-out errors, so a
// region gets a correction only if that measurably helps.
class Regions {
 public:
  // Cross-fits `general` on all the examples, and then the corrections. Returns the corrected
  // probabilities.
  absl::StatusOr<CrossFitted> CrossFit(const Recipe& recipe, Estimator& general,
                                       const Examples& examples, const Job& job);

  // The probabilities of `general` for these rows, each corrected for its region.
  absl::StatusOr<Block> Probabilities(const Estimator& general, const MaitreCorpus& corpus,
                                      absl::Span<const MaitreRow> rows, const Job& job) const;

  // True if the row's region has listings, and they have yet to show that answers there can be
  // relied on.
  bool Doubts(const MaitreCorpus& corpus, const MaitreRow& row) const;

  void Transfer(const Recipe& recipe, sdk::State& state);

 private:
  struct Region {
    std::optional<Correction> correction;
    // The recipe fitted to this region alone, if it is very unlike the rest. The correction blends
    // it in, so that other regions' data cannot make this one's answers worse than its own would.
    std::unique_ptr<Estimator> own;
    bool doubted = false;
  };
  struct Key {
    uint64_t place;
    uint64_t region;  // A position in regions_.
  };
  class Trainer;

  // The city's region or else the area's. Null if neither had enough listings.
  const Region* Find(const MaitreCorpus& corpus, const MaitreRow& row) const;

  Places places_;
  std::vector<Region> regions_;
  std::vector<Key> keys_;  // Sorted by place.
};

}  // namespace maitre
