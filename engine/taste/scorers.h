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
  // From the model's Features, with a row for each restaurant. Copies share them.
  std::shared_ptr<std::vector<Block>> blocks = std::make_shared<std::vector<Block>>();
  std::vector<MaitreReception> receptions;  // Empty but in serving.
  // These two follow the data, and so are not saved.
  Calendar calendar;
  std::vector<MaitreActivity> activities;

  void Transfer(sdk::State& state) { state(size, *blocks); }
};

// Restaurants by number. None means the whole catalogue.
using Candidates = std::optional<absl::Span<const uint32_t>>;

// Numbers about some candidates: blocks of signals x candidates.
struct Signals {
  std::vector<Block> blocks;

  // Each signal as a block of one column, which is how a classifier reads them with no copy.
  std::vector<MaitreBlock> Columns() const;
  // Those of the candidates at these positions.
  Signals Select(absl::Span<const uint32_t> positions) const;
};

// The scorers of one slot.
class Scorers {
 public:
  // Adds their branches to `features`.
  Scorers(absl::Span<const Pipeline> pipelines, Features& features);

  bool empty() const { return scorers_.empty(); }

  size_t size() const { return scorers_.size(); }

  bool ReadsFeatures(size_t scorer) const { return !scorers_[scorer].inputs.nodes.empty(); }

  // A run of the scorers, not yet fitted.
  Scorers Unfitted(size_t first, size_t count) const;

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
