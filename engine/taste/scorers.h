#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/features.h"
#include "engine/pipeline/instance.h"
#include "engine/taste/history/actions.h"

namespace maitre {

// The restaurants that a taste model scores, by number.
struct Catalogue {
  uint32_t size = 0;
  // The output of the model's Features, with a row for each restaurant. Copies of the catalogue
  // share it.
  std::shared_ptr<std::vector<Block>> blocks = std::make_shared<std::vector<Block>>();
  std::vector<MaitreReception> receptions;  // Current ratings. Empty in training.
  // These two are computed from the revision that is served, so they are not saved.
  Calendar calendar;
  std::vector<MaitreActivity> activities;

  void Transfer(sdk::State& state) { state(size, *blocks); }
};

// The numbers of the restaurants to score. No value means the whole catalogue.
using Candidates = std::optional<absl::Span<const uint32_t>>;

// The output of scorers. Each block has a row for each signal and a column for each candidate.
struct Signals {
  std::vector<Block> blocks;

  // Each signal as a block of one column, which is how a classifier reads them with no copy.
  std::vector<MaitreBlock> Columns() const;
  // Returns the signals of the candidates at these positions.
  Signals Select(absl::Span<const uint32_t> positions) const;
};

// The scorers of one slot.
class Scorers {
 public:
  // Adds the feature steps that the pipelines need to `features`.
  Scorers(absl::Span<const Pipeline> pipelines, Features& features);

  bool empty() const { return scorers_.empty(); }

  void clear() { scorers_.clear(); }

  // Returns the same scorers, not yet fitted.
  Scorers Unfitted() const;

  absl::Status Fit(const History& everybody, const Catalogue& catalogue, const Job& job);

  // Runs on the calling thread.
  absl::StatusOr<Signals> Score(const History& history, const Catalogue& catalogue,
                                Candidates candidates) const;

  void Transfer(sdk::State& state);

 private:
  struct Scorer {
    Features::Selection inputs;
    Instance instance;
  };

  Scorers() = default;

  std::vector<Scorer> scorers_;
};

}  // namespace maitre
