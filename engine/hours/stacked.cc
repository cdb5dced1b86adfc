#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "engine/hours/estimator.h"
#include "engine/hours/hour_table.h"
#include "engine/parallel.h"
#include "engine/pipeline/classifier.h"
#include "engine/pipeline/features.h"
#include "engine/pipeline/folds.h"
#include "engine/records/status.h"
#include "engine/records/week.h"

namespace maitre {
namespace {

// A combiner has few weights, and gains nothing from the hours of more restaurants than this.
constexpr size_t kMostToCombine = 10000;
// Restaurants whose hour table is made at once when predicting: about 3 MB.
constexpr size_t kBatch = 64;

class Stacked : public Estimator {
 public:
  explicit Stacked(const Recipe& recipe) {
    for (const Pipeline& view : recipe.slot("views"))
      views_.push_back({features_.Add(view), Classifier(*view.learner)});
    for (const Pipeline& clue : recipe.slot("clues")) {
      for (const size_t node : features_.Add(clue).nodes) clues_.nodes.push_back(node);
    }
    for (int i = 0; i < recipe.setting("folds").number; ++i)
      combiners_.emplace_back(*recipe.slot("combiner").front().learner);
  }

  absl::Status Fit(const Examples& examples, const Job& job) override {
    return FitStages(examples, job).status();
  }

  absl::StatusOr<Block> CrossFit(const Recipe&, const Examples& examples, const Job& job) override {
    return FitStages(examples, job);
  }

  absl::StatusOr<Block> Probabilities(const MaitreCorpus& corpus, absl::Span<const MaitreRow> rows,
                                      const Job& job) const override {
    ASSIGN_OR_RETURN(const std::vector<Block> blocks,
                     features_.Apply({.corpus = &corpus, .rows = rows}, job));
    FirstStage stage = {rows, std::vector<Block>(views_.size()), clues_.From(blocks)};
    for (size_t i = 0; i < views_.size(); ++i) {
      ASSIGN_OR_RETURN(stage.views[i],
                       views_[i].classifier.Scores(views_[i].inputs.From(blocks), job));
    }
    std::vector<uint32_t> all(rows.size());
    std::iota(all.begin(), all.end(), 0);
    Block probabilities = Block::Dense(rows.size(), Week::kHours);
    RETURN_IF_ERROR(Combine(stage, all, combiners_, probabilities));
    return probabilities;
  }

  // The sum of the linear views, which are quick and answer to single words.
  absl::StatusOr<Block> Glance(const MaitreCorpus& corpus,
                               absl::Span<const MaitreRow> rows) const override {
    const auto is_linear = [](const View& view) { return view.classifier.instance().explains(); };
    if (std::ranges::none_of(views_, is_linear)) return Estimator::Glance(corpus, rows);
    ASSIGN_OR_RETURN(const std::vector<Block> blocks,
                     features_.Apply({.corpus = &corpus, .rows = rows}, {}));
    Block sum = Block::Dense(rows.size(), Week::kHours);
    for (const View& view : views_) {
      if (!is_linear(view)) continue;
      ASSIGN_OR_RETURN(const Block scores, view.classifier.Scores(view.inputs.From(blocks), {}));
      std::ranges::transform(sum.values, scores.values, sum.values.begin(), std::plus());
    }
    return sum;
  }

  void Transfer(sdk::State& state) override {
    state(features_);
    for (View& view : views_) state(view.classifier);
    for (Classifier& combiner : combiners_) state(combiner);
  }

 private:
  struct View {
    Features::Selection inputs;
    Classifier classifier;
  };

  // The views score each training restaurant without its hours. With several folds, each combiner
  // learns without one fold, and gives that fold's result here; new restaurants get their mean.
  absl::StatusOr<Block> FitStages(const Examples& examples, const Job& job) {
    if (examples.size() < combiners_.size())
      return absl::FailedPreconditionError("there are more folds than restaurants with hours");
    ASSIGN_OR_RETURN(
        const std::vector<Block> blocks,
        features_.Fit({.corpus = examples.corpus, .rows = examples.rows, .labels = &examples.weeks},
                      job.Begin("extracting features", 0, 0.1)));
    const Job fitting = job.Begin("fitting the views", 0.1, 0.55);
    FirstStage stage = {examples.rows, std::vector<Block>(views_.size()), clues_.From(blocks)};
    RETURN_IF_ERROR(TryParallelFor(views_.size(), [&](size_t i) -> absl::Status {
      View& view = views_[i];
      ASSIGN_OR_RETURN(stage.views[i],
                       view.classifier.FitOutOfFold(view.inputs.From(blocks), examples.weeks,
                                                    fitting.Item(i, views_.size())));
      return absl::OkStatus();
    }));
    RETURN_IF_ERROR(
        FitCombiners(stage, examples.weeks.values, job.Begin("fitting the combiner", 0.55, 1)));

    Block held_out = Block::Dense(examples.size(), Week::kHours);
    const std::vector<Fold> folds = DealFolds(examples.size(), combiners_.size());
    for (size_t i = 0; i < folds.size() && folds.size() > 1; ++i) {
      RETURN_IF_ERROR(Combine(stage, folds[i].held, {&combiners_[i], 1}, held_out));
    }
    return held_out;
  }

  absl::Status FitCombiners(const FirstStage& stage, const Block& weeks, const Job& job) {
    std::vector<uint32_t> chosen(std::min<size_t>(weeks.rows, kMostToCombine));
    for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = i * weeks.rows / chosen.size();
    ASSIGN_OR_RETURN(const Block table, HourTable(stage, chosen));
    const size_t folds = combiners_.size();
    return TryParallelFor(folds, [&](size_t fold) {
      std::vector<uint32_t> rows;
      Labels labels = {.values = {.columns = 1}};
      for (uint32_t row = 0; row < table.rows; ++row) {
        const uint32_t restaurant = chosen[row / Week::kHours];
        const float label = weeks.Row(restaurant)[row % Week::kHours];
        if (std::isnan(label) || (folds > 1 && restaurant % folds == fold)) continue;
        rows.push_back(row);
        labels.values.values.push_back(label);
      }
      labels.values.rows = rows.size();
      return combiners_[fold].Fit(SelectRows({table.View()}, rows), labels, job.Item(fold, folds),
                                  Week::kHours);
    });
  }

  // Sets the chosen rows of `out` to the mean of some combiners' probabilities.
  static absl::Status Combine(const FirstStage& stage, absl::Span<const uint32_t> chosen,
                              absl::Span<const Classifier> combiners, Block& out) {
    return TryParallelFor((chosen.size() + kBatch - 1) / kBatch, [&](size_t i) -> absl::Status {
      const absl::Span<const uint32_t> batch = chosen.subspan(i * kBatch, kBatch);
      ASSIGN_OR_RETURN(const Block table, HourTable(stage, batch));
      Block mean = Block::Dense(table.rows, 1);
      for (const Classifier& combiner : combiners) {
        ASSIGN_OR_RETURN(const Block part, combiner.Probabilities({table.View()}, {}));
        for (size_t row = 0; row < table.rows; ++row)
          mean.values[row] += part.values[row] / combiners.size();
      }
      out.Scatter(mean, batch);
      return absl::OkStatus();
    });
  }

  Features features_;
  std::vector<View> views_;
  Features::Selection clues_;
  std::vector<Classifier> combiners_;
};

}  // namespace

std::unique_ptr<Estimator> StackedEstimator(const Recipe& recipe) {
  return std::make_unique<Stacked>(recipe);
}

}  // namespace maitre
