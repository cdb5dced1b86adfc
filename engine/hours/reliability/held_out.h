#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/hours/examples.h"
#include "maitre/state.h"

namespace maitre {

// The restaurants that a model was trained on, each with its out-of-fold probabilities. They are
// answered from these, because the full model would just repeat their listed hours, even wrong
// ones.
class HeldOut {
 public:
  struct Match {
    absl::Span<const float> probabilities;  // Empty if the model was not cross-fitted.
    uint32_t review_count;                  // At the time of training.
    bool changed;                           // Whether its reviews differ now.
  };

  void Fit(const Examples& examples);

  // Stores the out-of-fold probabilities, with a row for each example. Call it after Fit.
  void Keep(const Block& probabilities) { probabilities_ = probabilities.values; }

  bool has_probabilities() const { return !probabilities_.empty(); }

  bool HasId(absl::string_view business_id) const { return Find(business_id) != nullptr; }

  // Returns nullopt unless this is a training restaurant. Two sources may use the same ids, so a
  // matching id is not enough: the restaurant must still have one of three reviews that were
  // sampled in training, or the same name if it had no reviews.
  std::optional<Match> Lookup(absl::string_view business_id, const MaitreCorpus& corpus,
                              const MaitreRow& row) const;

  void Transfer(sdk::State& state) { state(entries_, probabilities_); }

 private:
  // The first three fields are hashes.
  struct Entry {
    uint64_t id;
    std::array<uint64_t, 3> sampled_reviews;
    uint64_t all_reviews;
    uint32_t review_count;
    uint32_t example;
  };

  const Entry* Find(absl::string_view business_id) const;

  std::vector<Entry> entries_;  // Sorted by id.
  std::vector<float> probabilities_;
};

}  // namespace maitre
