#include "engine/taste/scorers.h"

#include "base/status.h"
#include "engine/parallel.h"

namespace maitre {

std::vector<MaitreBlock> Signals::Columns() const {
  std::vector<MaitreBlock> columns;
  columns.reserve(4 * blocks.size());
  for (const Block& block : blocks) {
    for (size_t signal = 0; signal < block.rows; ++signal) {
      columns.push_back({.rows = block.columns, .columns = 1, .values = block.Row(signal).data()});
    }
  }
  return columns;
}

Signals Signals::Select(absl::Span<const uint32_t> positions) const {
  size_t count = 0;
  for (const Block& block : blocks) count += block.rows;
  Signals chosen;
  float* out = chosen.blocks.emplace_back(Block::Dense(count, positions.size())).values.data();
  for (const Block& block : blocks) {
    for (size_t signal = 0; signal < block.rows; ++signal) {
      for (const uint32_t position : positions) *out++ = block.Row(signal)[position];
    }
  }
  return chosen;
}

Scorers::Scorers(absl::Span<const Pipeline> pipelines, Features& features) {
  for (const Pipeline& pipeline : pipelines)
    scorers_.push_back({features.Add(pipeline), Instance(*pipeline.learner)});
}

Scorers Scorers::Unfitted() const {
  Scorers copy;
  for (const Scorer& scorer : scorers_)
    copy.scorers_.push_back({scorer.inputs, Instance(scorer.instance.step())});
  return copy;
}

absl::Status Scorers::Fit(const History& everybody, const Catalogue& catalogue, const Job& job) {
  return TryParallelFor(scorers_.size(), [&](size_t i) {
    const std::vector<MaitreBlock> blocks = scorers_[i].inputs.From(*catalogue.blocks);
    return scorers_[i].instance.Fit({.blocks = blocks,
                                     .ratings = everybody.ratings,
                                     .restaurant_count = catalogue.size,
                                     .actions = everybody.actions,
                                     .activities = catalogue.activities},
                                    job.Item(i, scorers_.size()));
  });
}

absl::StatusOr<Signals> Scorers::Score(const History& history, const Catalogue& catalogue,
                                       Candidates candidates) const {
  Signals signals;
  signals.blocks.reserve(scorers_.size());
  for (const Scorer& scorer : scorers_) {
    const std::vector<MaitreBlock> blocks = scorer.inputs.From(*catalogue.blocks);
    const Input input = {.blocks = blocks,
                         .ratings = history.ratings,
                         .restaurant_count = catalogue.size,
                         .candidates = candidates,
                         .receptions = catalogue.receptions,
                         .actions = history.actions,
                         .activities = catalogue.activities};
    ASSIGN_OR_RETURN(Block block, scorer.instance.Apply(input, {}));
    signals.blocks.push_back(std::move(block));
  }
  return signals;
}

void Scorers::Transfer(sdk::State& state) {
  for (Scorer& scorer : scorers_) state(scorer.instance);
}

}  // namespace maitre
