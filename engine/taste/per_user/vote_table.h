#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/calibration.h"
#include "engine/records/sha256.h"
#include "engine/taste/taste_model.h"

namespace maitre {

// What the recipe "per_user" stores besides its fallback: for each person with a classifier, its
// share of every restaurant's reviews. It holds no text and no classifier, and knows a person only
// by the SHA-256 of their id. For any other recipe it is empty.
class VoteTable {
 public:
  // Restaurants go by their position in RestaurantsIn(snapshot).
  static absl::StatusOr<VoteTable> Fit(const Recipe& recipe, const Snapshot& snapshot,
                                       const Job& job);

  bool empty() const { return voters_.empty(); }

  // Puts a person's shares, and the chances that follow from them, in place of the fallback's
  // scores. With no candidates, it rules out each restaurant below the threshold. False, with no
  // change, if the person has no classifier.
  bool Rescore(absl::string_view user_id, Candidates candidates, Scores& scores) const;

  void Transfer(sdk::State& state) { state(threshold_, voters_); }

 private:
  struct Voter {
    Sha256::Digest id;
    Calibration chance;
    std::vector<float> shares;

    void Transfer(sdk::State& state) { state(id, chance, shares); }
  };

  float threshold_ = 0;
  std::vector<Voter> voters_;  // In the order of `id`.
};

}  // namespace maitre
