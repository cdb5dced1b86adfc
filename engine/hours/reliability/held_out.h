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

// The restaurants that a model was trained on, each with its out-of-fold probabilities. The full
// model would just repeat their listed hours, even wrong ones. So each keeps a correction: the
// difference in log odds between what the full model gave it in training and what a model without
// its listing did. While its reviews are unchanged, that gives the out-of-fold probabilities.
class HeldOut {
 public:
  struct Match {
    // Takes the full model's probabilities for today's reviews, and removes what they owe to the
    // restaurant's own listing. It needs `fitted`.
    void Correct(absl::Span<float> today) const;

    uint32_t example;                       // Its position in training.
    absl::Span<const float> probabilities;  // Empty if the model was not cross-fitted.
    absl::Span<const float> fitted;         // Also empty in a model of release 0.1.0.
    uint32_t review_count;                  // At the time of training.
    bool changed;                           // Whether its reviews differ now.
    float likeness = 1;                     // Of its reviews now to those in training, from 0 to 1.
  };

  void Fit(const Examples& examples);

  // Stores the out-of-fold probabilities and the full model's, each with a row for each example.
  // Call it after Fit.
  void Keep(const Block& probabilities, const Block& fitted) {
    probabilities_ = probabilities.values;
    fitted_ = fitted.values;
  }

  bool has_probabilities() const { return !probabilities_.empty(); }

  bool HasId(absl::string_view business_id) const { return Find(business_id) != nullptr; }

  // Returns nullopt unless this is a training restaurant. Two sources may use the same ids, so a
  // matching id is not enough: the restaurant must still have one of three reviews that were
  // sampled in training, or the same name if it had no reviews.
  std::optional<Match> Lookup(absl::string_view business_id, const MaitreCorpus& corpus,
                              const MaitreRow& row) const;

  void Transfer(sdk::State& state) { state(entries_, probabilities_); }

  // The part that artifacts of release 0.1.0 lack.
  void TransferCorrections(sdk::State& state) { state(fitted_, sketches_); }

 private:
  // The first three fields are hashes.
  struct Entry {
    uint64_t id;
    std::array<uint64_t, 3> sampled_reviews;
    uint64_t all_reviews;
    uint32_t review_count;
    uint32_t example;
  };

  // Enough of a restaurant's reviews to tell later what share of them it still has.
  struct Sketch {
    static Sketch Of(const MaitreCorpus& corpus, const MaitreRow& row);

    // The cosine between these reviews and the row's, if each word were a dimension of its own.
    float LikenessTo(const MaitreCorpus& corpus, const MaitreRow& row) const;

    uint32_t words = 0;
    uint32_t count = 0;
    std::array<uint32_t, 14> sample = {};  // Hashes of `count` reviews, evenly spaced.
  };

  const Entry* Find(absl::string_view business_id) const;

  std::vector<Entry> entries_;  // Sorted by id.
  std::vector<float> probabilities_;
  std::vector<float> fitted_;
  std::vector<Sketch> sketches_;  // One for each example.
};

}  // namespace maitre
