#include <algorithm>
#include <cmath>
#include <functional>
#include <future>
#include <numeric>
#include <string>
#include <vector>

#include "base/status.h"
#include "engine/hours/recipes/estimator.h"
#include "engine/hours/recipes/hour_table.h"
#include "engine/memory.h"
#include "engine/parallel.h"
#include "engine/pipeline/classifier.h"
#include "engine/pipeline/features.h"
#include "engine/pipeline/folds.h"
#include "engine/records/week.h"

namespace maitre {
namespace {

// A combiner has few weights, and gains nothing from training on more restaurants than this.
constexpr size_t kMaxToCombine = 10000;
// With more restaurants than this, the views are fitted one after another, to limit the peak
// memory.
constexpr size_t kMaxForParallelViews = 10000;
// Restaurants whose hour table is made at once when predicting: about 3 MB.
constexpr size_t kBatch = 64;

// Whether a restaurant has neither a name nor categories.
bool LacksMetadata(const MaitreRestaurant& restaurant) {
  return restaurant.name.size == 0 && restaurant.category_count == 0;
}

class Stacked : public Estimator {
 public:
  explicit Stacked(const Recipe& recipe) {
    const Step& combiner = *recipe.slot("combiner").front().learner;
    main_ = AddStack(recipe.slot("views"), combiner, recipe.setting("folds").number);
    for (const Pipeline& clue : recipe.slot("clues")) {
      for (const size_t node : features_.Add(clue).nodes) clues_.nodes.push_back(node);
    }
    const std::vector<Pipeline>& text_views = recipe.slot("text_views");
    text_ = AddStack(text_views, combiner, text_views.empty() ? 0 : 1);
  }

  absl::Status Fit(const Examples& examples, const Job& job) override {
    return FitStages(examples, job).status();
  }

  absl::StatusOr<Block> CrossFit(const Recipe&, const Examples& examples, const Job& job) override {
    return FitStages(examples, job);
  }

  absl::StatusOr<Block> Probabilities(const MaitreCorpus& corpus, absl::Span<const MaitreRow> rows,
                                      const Job& job) const override {
    Block probabilities = Block::Dense(rows.size(), Week::kHours);
    for (const Stack* stack : {&main_, &text_}) {
      std::vector<uint32_t> chosen;
      std::vector<MaitreRow> its_rows;
      for (uint32_t i = 0; i < rows.size(); ++i) {
        const bool by_text =
            !text_.views.empty() && LacksMetadata(corpus.restaurants[rows[i].restaurant]);
        if (by_text != (stack == &text_)) continue;
        chosen.push_back(i);
        its_rows.push_back(rows[i]);
      }
      if (chosen.empty()) continue;
      ASSIGN_OR_RETURN(const Block part, Run(*stack, corpus, its_rows, job));
      probabilities.Scatter(part, chosen);
    }
    return probabilities;
  }

  // The sum of the linear views' scores, which are quick to compute and respond to single words.
  absl::StatusOr<Block> QuickScores(const MaitreCorpus& corpus,
                                    absl::Span<const MaitreRow> rows) const override {
    const auto is_linear = [](const View& view) { return view.classifier.instance().explains(); };
    if (std::ranges::none_of(views_, is_linear)) return Estimator::QuickScores(corpus, rows);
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
    for (Stack* stack : {&main_, &text_}) {
      for (Classifier& combiner : stack->combiners) state(combiner);
    }
  }

 private:
  struct View {
    std::string spelling;
    Features::Selection inputs;
    Classifier classifier;
  };

  // Some of the views, and the combiners that read them.
  struct Stack {
    std::vector<size_t> views;
    std::vector<Classifier> combiners;
  };

  // A view that is in both stacks is fitted only once.
  Stack AddStack(const std::vector<Pipeline>& pipelines, const Step& combiner, int combiners) {
    Stack stack;
    for (const Pipeline& view : pipelines) {
      stack.views.push_back(std::ranges::find(views_, view.Spelling(), &View::spelling) -
                            views_.begin());
      if (stack.views.back() == views_.size())
        views_.push_back({view.Spelling(), features_.Add(view), Classifier(*view.learner)});
    }
    for (int i = 0; i < combiners; ++i) stack.combiners.emplace_back(combiner);
    return stack;
  }

  FirstStage StageOf(const Stack& stack, absl::Span<const MaitreRow> rows,
                     const std::vector<Block>& blocks, const std::vector<Block>& scores) const {
    FirstStage stage = {rows, {}, clues_.From(blocks)};
    for (const size_t view : stack.views) stage.views.push_back(&scores[view]);
    return stage;
  }

  absl::StatusOr<Block> Run(const Stack& stack, const MaitreCorpus& corpus,
                            absl::Span<const MaitreRow> rows, const Job& job) const {
    ASSIGN_OR_RETURN(const std::vector<Block> blocks,
                     features_.Apply({.corpus = &corpus, .rows = rows}, job));
    std::vector<Block> scores(views_.size());
    for (const size_t i : stack.views) {
      ASSIGN_OR_RETURN(scores[i], views_[i].classifier.Scores(views_[i].inputs.From(blocks), job));
    }
    std::vector<uint32_t> all(rows.size());
    std::iota(all.begin(), all.end(), 0);
    Block probabilities = Block::Dense(rows.size(), Week::kHours);
    RETURN_IF_ERROR(
        Combine(StageOf(stack, rows, blocks, scores), all, stack.combiners, probabilities));
    return probabilities;
  }

  // Fits the views, and then the combiners on the views' out-of-fold scores. With several folds
  // there is a combiner for each, which is trained without that fold and gives that fold's rows of
  // the result. A new restaurant later gets the mean of all combiners.
  absl::StatusOr<Block> FitStages(const Examples& examples, const Job& job) {
    if (examples.size() < main_.combiners.size())
      return absl::FailedPreconditionError("there are more folds than restaurants with hours");
    ASSIGN_OR_RETURN(
        std::vector<Block> blocks,
        features_.Fit({.corpus = examples.corpus, .rows = examples.rows, .labels = &examples.weeks},
                      job.Begin("extracting features", 0, 0.1)));
    const std::future<void> released = FreeInBackground(examples.release_corpus);
    ASSIGN_OR_RETURN(const std::vector<Block> scores,
                     FitViews(examples, blocks, job.Begin("fitting the views", 0.1, 0.7)));
    const FirstStage stage = StageOf(main_, examples.rows, blocks, scores);
    const std::future<void> freed = FreeInBackground([&] {
      for (size_t node = 0; node < blocks.size(); ++node) {
        if (std::ranges::count(clues_.nodes, node) == 0) blocks[node] = {};
      }
    });
    RETURN_IF_ERROR(FitCombiners(main_, stage, examples.weeks.values,
                                 job.Begin("fitting the combiner", 0.7, 1)));

    Block held_out = Block::Dense(examples.size(), Week::kHours);
    const std::vector<Fold> folds = DealFolds(examples.size(), main_.combiners.size());
    RETURN_IF_ERROR(TryParallelFor(folds.size() > 1 ? folds.size() : 0, [&](size_t i) {
      return Combine(stage, folds[i].held, {&main_.combiners[i], 1}, held_out);
    }));
    return held_out;
  }

  // Returns each view's out-of-fold scores. The combiner of the text stack uses only one thread, so
  // it is fitted here too, in parallel with the views that it does not need.
  absl::StatusOr<std::vector<Block>> FitViews(const Examples& examples,
                                              const std::vector<Block>& blocks, const Job& job) {
    std::vector<Block> scores(views_.size());
    const auto fit = [&](bool of_text) {
      const size_t lanes = examples.size() > kMaxForParallelViews ? 1 : views_.size();
      return TryParallelFor(lanes, [&](size_t lane) -> absl::Status {
        for (size_t i = lane; i < views_.size(); i += lanes) {
          if ((std::ranges::count(text_.views, i) > 0) != of_text) continue;
          View& view = views_[i];
          ASSIGN_OR_RETURN(scores[i],
                           view.classifier.FitOutOfFold(view.inputs.From(blocks), examples.weeks,
                                                        job.Item(i, views_.size())));
        }
        return absl::OkStatus();
      });
    };
    RETURN_IF_ERROR(fit(/*of_text=*/true));
    RETURN_IF_ERROR(TryParallelFor(2, [&](size_t i) {
      if (i == 1) return fit(/*of_text=*/false);
      return FitCombiners(text_, StageOf(text_, examples.rows, blocks, scores),
                          examples.weeks.values, job.Item(0, views_.size()));
    }));
    return scores;
  }

  static absl::Status FitCombiners(Stack& stack, const FirstStage& stage, const Block& weeks,
                                   const Job& job) {
    if (stack.combiners.empty()) return absl::OkStatus();
    std::vector<uint32_t> chosen(std::min<size_t>(weeks.rows, kMaxToCombine));
    for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = i * weeks.rows / chosen.size();
    ASSIGN_OR_RETURN(const HourTable table, HourTable::Of(stage, chosen));
    const size_t folds = stack.combiners.size();
    return TryParallelFor(folds, [&](size_t fold) {
      std::vector<uint32_t> rows;
      Labels labels = {.values = {.columns = 1}};
      for (uint32_t row = 0; row < table.one_hot.rows; ++row) {
        const uint32_t restaurant = chosen[row / Week::kHours];
        const float label = weeks.Row(restaurant)[row % Week::kHours];
        if (std::isnan(label) || (folds > 1 && restaurant % folds == fold)) continue;
        rows.push_back(row);
        labels.values.values.push_back(label);
      }
      labels.values.rows = rows.size();
      return stack.combiners[fold].Fit(SelectRows(table.View(), rows), labels,
                                       job.Item(fold, folds), Week::kHours);
    });
  }

  // Sets the chosen rows of `out` to the mean of some combiners' probabilities.
  static absl::Status Combine(const FirstStage& stage, absl::Span<const uint32_t> chosen,
                              absl::Span<const Classifier> combiners, Block& out) {
    return TryParallelFor((chosen.size() + kBatch - 1) / kBatch, [&](size_t i) -> absl::Status {
      const absl::Span<const uint32_t> batch = chosen.subspan(i * kBatch, kBatch);
      ASSIGN_OR_RETURN(const HourTable table, HourTable::Of(stage, batch));
      Block mean = Block::Dense(table.one_hot.rows, 1);
      for (const Classifier& combiner : combiners) {
        ASSIGN_OR_RETURN(const Block part, combiner.Probabilities(table.View(), {}));
        for (size_t row = 0; row < mean.rows; ++row)
          mean.values[row] += part.values[row] / combiners.size();
      }
      out.Scatter(mean, batch);
      return absl::OkStatus();
    });
  }

  Features features_;
  std::vector<View> views_;
  Features::Selection clues_;
  Stack main_;
  // For restaurants with no name or categories, on which views that rely on metadata do badly.
  Stack text_;
};

}  // namespace

std::unique_ptr<Estimator> StackedEstimator(const Recipe& recipe) {
  return std::make_unique<Stacked>(recipe);
}

}  // namespace maitre
