#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/hours/examples.h"
#include "maitre/state.h"

namespace maitre {

// The restaurants that a model was trained on, each with probabilities from a part of the model
// that never saw its hours. The whole model would only recite their listings, wrong ones included.
class HeldOut {
 public:
  // `probabilities` has a row for each example, or none if the model was not cross-fitted.
  void Fit(const Examples& examples, const Block& probabilities);

  bool has_probabilities() const { return !probabilities_.empty(); }

  // The position of a training restaurant.
  std::optional<size_t> Find(absl::string_view business_id) const;

  // Whether a row has just the reviews and record that the restaurant had in training.
  bool Unchanged(size_t position, const MaitreCorpus& corpus, const MaitreRow& row) const;

  void Read(size_t position, absl::Span<float> probabilities) const;

  void Transfer(sdk::State& state) { state(entries_, probabilities_); }

 private:
  struct Entry {
    uint64_t id_hash;
    uint64_t fingerprint;
  };

  std::vector<Entry> entries_;  // By id_hash.
  std::vector<float> probabilities_;
};

}  // namespace maitre
