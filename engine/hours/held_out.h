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

// The restaurants that a model was trained on, each with probabilities from a part of the model
// that never saw its hours. The whole model would only recite their listings, wrong ones included.
class HeldOut {
 public:
  struct Memory {
    absl::Span<const float> probabilities;  // Empty if the model was not cross-fitted.
    uint32_t review_count;                  // Then.
    bool changed;                           // Whether its reviews differ now.
  };

  void Fit(const Examples& examples);

  // After Fit, with a row for each example.
  void Keep(const Block& probabilities) { probabilities_ = probabilities.values; }

  bool has_probabilities() const { return !probabilities_.empty(); }

  bool HasId(absl::string_view business_id) const { return Find(business_id) != nullptr; }

  // None unless this is a training restaurant. Two sources may use the same ids, so it must also
  // still have some of the reviews that it had then, or the same name if it had none.
  std::optional<Memory> Recall(absl::string_view business_id, const MaitreCorpus& corpus,
                               const MaitreRow& row) const;

  void Transfer(sdk::State& state) { state(entries_, probabilities_); }

 private:
  // All but the last two are hashes.
  struct Entry {
    uint64_t id;
    std::array<uint64_t, 3> witnesses;
    uint64_t all_reviews;
    uint32_t review_count;
    uint32_t example;
  };

  const Entry* Find(absl::string_view business_id) const;

  std::vector<Entry> entries_;  // By id.
  std::vector<float> probabilities_;
};

}  // namespace maitre
