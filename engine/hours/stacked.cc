#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/hours/estimator.h"
#include "engine/hours/hour_table.h"
#include "engine/parallel.h"
#include "engine/pipeline/classifier.h"
#include "engine/pipeline/features.h"
#include "engine/records/status.h"
#include "engine/records/week.h"

namespace maitre {
namespace {

// Drops the hours whose label is unknown.
void KeepKnown(Block& table, Block& labels) {
  size_t kept = 0;
  for (size_t row = 0; row < table.rows; ++row) {
    if (std::isnan(labels.values[row])) continue;
    if (kept != row) std::ranges::copy(table.Row(row), table.Row(kept).begin());
    labels.values[kept++] = labels.values[row];
  }
  for (Block* block : {&table, &labels}) {
    block->rows = kept;
    block->values.resize(kept * block->columns);
  }
}

class Stacked : public Estimator {
 public:
  explicit Stacked(const Recipe& recipe) : combiner_(*recipe.slot("combiner").front().learner) {
    for (const Pipeline& view : recipe.slot("views"))
      views_.push_back({features_.Add(view), Classifier(*view.learner)});
    for (const Pipeline& clue : recipe.slot("clues")) {
      for (const size_t node : features_.Add(clue).nodes) clues_.nodes.push_back(node);
    }
  }

  absl::Status Fit(const Examples& examples, const Job& job) override {
    ASSIGN_OR_RETURN(Block table, FitViews(examples, job));
    Labels hours = {
        .values = {.rows = table.rows, .columns = 1, .values = examples.weeks.values.values}};
    KeepKnown(table, hours.values);
    return combiner_.Fit({table.View()}, hours, job.Begin("fitting the combiner", 0.5, 1),
                         Week::kHours);
  }

  absl::StatusOr<Block> Probabilities(const MaitreCorpus& corpus, absl::Span<const MaitreRow> rows,
                                      const Job& job) const override {
    ASSIGN_OR_RETURN(const std::vector<Block> blocks,
                     features_.Apply({.corpus = &corpus, .rows = rows}, job));
    std::vector<Block> scores(views_.size());
    for (size_t i = 0; i < views_.size(); ++i) {
      ASSIGN_OR_RETURN(scores[i], views_[i].classifier.Scores(views_[i].inputs.From(blocks), job));
    }
    ASSIGN_OR_RETURN(const Block table, HourTable(rows, scores, clues_.From(blocks)));
    ASSIGN_OR_RETURN(Block hours, combiner_.Probabilities({table.View()}, job));
    hours.rows = rows.size();
    hours.columns = Week::kHours;
    return hours;
  }

  void Transfer(sdk::State& state) override {
    state(features_, combiner_);
    for (View& view : views_) state(view.classifier);
  }

 private:
  struct View {
    Features::Selection inputs;
    Classifier classifier;
  };

  // Gives the combiner's training table.
  absl::StatusOr<Block> FitViews(const Examples& examples, const Job& job) {
    ASSIGN_OR_RETURN(
        const std::vector<Block> blocks,
        features_.Fit({.corpus = examples.corpus, .rows = examples.rows, .labels = &examples.weeks},
                      job.Begin("extracting features", 0, 0.15)));
    const Job fitting = job.Begin("fitting the views", 0.15, 0.5);
    std::vector<Block> scores(views_.size());
    RETURN_IF_ERROR(TryParallelFor(views_.size(), [&](size_t i) -> absl::Status {
      View& view = views_[i];
      ASSIGN_OR_RETURN(scores[i],
                       view.classifier.FitOutOfFold(view.inputs.From(blocks), examples.weeks,
                                                    fitting.Item(i, views_.size())));
      return absl::OkStatus();
    }));
    return HourTable(examples.rows, scores, clues_.From(blocks));
  }

  Features features_;
  std::vector<View> views_;
  Features::Selection clues_;
  Classifier combiner_;
};

}  // namespace

std::unique_ptr<Estimator> StackedEstimator(const Recipe& recipe) {
  return std::make_unique<Stacked>(recipe);
}

}  // namespace maitre
