#include <algorithm>
#include <cmath>
#include <functional>
#include <future>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "engine/hours/decoding/decoder.h"
#include "engine/hours/recipes/closed_days.h"
#include "engine/hours/recipes/estimator.h"
#include "engine/hours/recipes/hour_table.h"
#include "engine/memory.h"
#include "engine/parallel.h"
#include "engine/pipeline/classifier.h"
#include "engine/pipeline/features.h"
#include "engine/pipeline/folds.h"
#include "engine/records/week.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

// A combiner has few weights, and gains nothing from training on more restaurants than this.
constexpr size_t kMaxToCombine = 10000;
// With more restaurants than this, the views are fitted one after another, to limit the peak
// memory.
constexpr size_t kMaxForParallelViews = 10000;
// Restaurants whose hour table is made at once when predicting: about 3 MB.
constexpr size_t kBatch = 64;

// For each row, whether its restaurant has neither a name nor categories.
std::vector<bool> LackMetadata(const MaitreCorpus& corpus, absl::Span<const MaitreRow> rows) {
  std::vector<bool> lack;
  for (const MaitreRow& row : rows) {
    const MaitreRestaurant& restaurant = corpus.restaurants[row.restaurant];
    lack.push_back(restaurant.name.size == 0 && restaurant.category_count == 0);
  }
  return lack;
}

// Most hours are plainly open or plainly closed, and teach a combiner little. This marks most of
// those hours as unknown, going by the first view's scores. The choice does not look at the labels,
// so the combiner's probabilities stay unbiased.
void ThinPlainHours(const Block& scores, Block& labels) {
  // On Yelp's restaurants, this nearly halves the combiner's time and costs no accuracy.
  constexpr double kPlainAtEachEnd = 0.3;
  constexpr size_t kKeepOneIn = 4;
  constexpr size_t kMinRestaurants = 1000;
  if (labels.rows < kMinRestaurants) return;
  std::vector<float> sample;
  for (size_t i = 0; i < kMinRestaurants; ++i) {
    const auto week = scores.Row(i * labels.rows / kMinRestaurants).first(Week::kHours);
    sample.insert(sample.end(), week.begin(), week.end());
  }
  const auto quantile = [&](double share) {
    const auto at = sample.begin() + std::lround(share * sample.size());
    std::ranges::nth_element(sample, at);
    return *at;
  };
  const float low = quantile(kPlainAtEachEnd);
  const float high = quantile(1 - kPlainAtEachEnd);
  for (size_t row = 0; row < labels.rows; ++row) {
    for (int hour = 0; hour < Week::kHours; ++hour) {
      const float score = scores.Row(row)[hour];
      if ((score < low || score > high) && sdk::Combine(row, hour) % kKeepOneIn != 0)
        labels.Row(row)[hour] = NAN;
    }
  }
}

class Stacked : public Estimator {
 public:
  explicit Stacked(const Recipe& recipe) : splits_closed_(!recipe.slot("closed_days").empty()) {
    main_ = AddStack(recipe, "views", recipe.setting("folds").number);
    for (const Pipeline& clue : recipe.slot("clues")) {
      for (const size_t node : features_.Add(clue).nodes) clues_.nodes.push_back(node);
    }
    text_ = AddStack(recipe, "text_views", recipe.slot("text_views").empty() ? 0 : 1);
  }

  absl::Status Fit(const Examples& examples, const Job& job) override {
    return FitStages(examples, job).status();
  }

  absl::StatusOr<CrossFitted> CrossFit(const Recipe&, const Examples& examples,
                                       const Job& job) override {
    return FitStages(examples, job);
  }

  absl::StatusOr<Block> Probabilities(const MaitreCorpus& corpus, absl::Span<const MaitreRow> rows,
                                      const Job& job) const override {
    ASSIGN_OR_RETURN(const std::vector<Block> blocks,
                     features_.Apply({.corpus = &corpus, .rows = rows}, job));
    const std::vector<bool> lack_metadata = LackMetadata(corpus, rows);
    ASSIGN_OR_RETURN(const std::vector<Block> scores, ScoreViews(blocks, lack_metadata, job));
    return CombineEach(rows, lack_metadata, blocks, scores);
  }

  void Transfer(sdk::State& state) override {
    state(features_);
    for (View& view : views_) state(view.classifier);
    for (Stack* stack : {&main_, &text_}) {
      for (Combiner& combiner : stack->combiners) {
        state(combiner.hours);
        if (combiner.closed_days) state(*combiner.closed_days);
      }
    }
  }

 private:
  struct View {
    std::string spelling;
    Features::Selection inputs;
    Classifier classifier;
  };

  struct Combiner {
    Classifier hours;
    std::optional<Classifier> closed_days;
  };

  // Some of the views, and the combiners that read them.
  struct Stack {
    std::vector<size_t> views;
    std::vector<Combiner> combiners;
  };

  // A view that is in both stacks is fitted only once.
  Stack AddStack(const Recipe& recipe, absl::string_view slot, int combiners) {
    Stack stack;
    for (const Pipeline& view : recipe.slot(slot)) {
      stack.views.push_back(std::ranges::find(views_, view.Spelling(), &View::spelling) -
                            views_.begin());
      if (stack.views.back() == views_.size())
        views_.push_back({view.Spelling(), features_.Add(view), Classifier(*view.learner)});
    }
    for (int i = 0; i < combiners; ++i) {
      stack.combiners.push_back({Classifier(*recipe.slot("combiner").front().learner)});
      if (splits_closed_)
        stack.combiners.back().closed_days.emplace(*recipe.slot("closed_days").front().learner);
    }
    return stack;
  }

  // The rows that a stack answers for.
  std::vector<uint32_t> RowsOf(const Stack& stack, const std::vector<bool>& lack_metadata) const {
    std::vector<uint32_t> chosen;
    for (uint32_t i = 0; i < lack_metadata.size(); ++i) {
      if ((lack_metadata[i] && !text_.views.empty()) == (&stack == &text_)) chosen.push_back(i);
    }
    return chosen;
  }

  FirstStage StageOf(const Stack& stack, absl::Span<const MaitreRow> rows,
                     const std::vector<Block>& blocks, const std::vector<Block>& scores) const {
    FirstStage stage = {rows, {}, clues_.From(blocks)};
    for (const size_t view : stack.views) stage.views.push_back(&scores[view]);
    return stage;
  }

  // Each view's scores. Those of a view that no row needs are empty.
  absl::StatusOr<std::vector<Block>> ScoreViews(const std::vector<Block>& blocks,
                                                const std::vector<bool>& lack_metadata,
                                                const Job& job) const {
    std::vector<Block> scores(views_.size());
    for (const Stack* stack : {&main_, &text_}) {
      if (RowsOf(*stack, lack_metadata).empty()) continue;
      for (const size_t i : stack->views) {
        if (scores[i].rows > 0) continue;
        ASSIGN_OR_RETURN(scores[i],
                         views_[i].classifier.Scores(views_[i].inputs.From(blocks), job));
      }
    }
    return scores;
  }

  // Gives each row the mean of the combiners of its stack.
  absl::StatusOr<Block> CombineEach(absl::Span<const MaitreRow> rows,
                                    const std::vector<bool>& lack_metadata,
                                    const std::vector<Block>& blocks,
                                    const std::vector<Block>& scores) const {
    Block probabilities = Block::Dense(rows.size(), Week::kHours);
    for (const Stack* stack : {&main_, &text_}) {
      RETURN_IF_ERROR(Combine(StageOf(*stack, rows, blocks, scores), RowsOf(*stack, lack_metadata),
                              stack->combiners, probabilities));
    }
    return probabilities;
  }

  // Fits the views, and then the combiners on the views' out-of-fold scores. With several folds
  // there is a combiner for each, which is trained without that fold and gives that fold's held-out
  // probabilities. A new restaurant later gets the mean of all combiners. With one fold, the result
  // is empty.
  absl::StatusOr<CrossFitted> FitStages(const Examples& examples, const Job& job) {
    if (examples.size() < main_.combiners.size())
      return absl::FailedPreconditionError("there are more folds than restaurants with hours");
    const bool cross_fits = main_.combiners.size() > 1;
    const std::vector<bool> lack_metadata = LackMetadata(*examples.corpus, examples.rows);
    ASSIGN_OR_RETURN(
        std::vector<Block> blocks,
        features_.Fit({.corpus = examples.corpus, .rows = examples.rows, .labels = &examples.weeks},
                      job.Begin("extracting features", 0, 0.1)));
    const std::future<void> released = FreeInBackground(examples.release_corpus);
    const Labels labels = splits_closed_ ? SplitLabels(examples.weeks) : examples.weeks;
    ASSIGN_OR_RETURN(
        const std::vector<Block> scores,
        FitViews(examples.rows, labels, blocks, job.Begin("fitting the views", 0.1, 0.7)));
    std::vector<Block> fitted_scores;
    if (cross_fits) {
      ASSIGN_OR_RETURN(fitted_scores,
                       ScoreViews(blocks, lack_metadata, job.Begin("fitting the views", 0.7, 0.7)));
    }
    const FirstStage stage = StageOf(main_, examples.rows, blocks, scores);
    const std::future<void> freed = FreeInBackground([&] {
      for (size_t node = 0; node < blocks.size(); ++node) {
        if (std::ranges::count(clues_.nodes, node) == 0) blocks[node] = {};
      }
    });
    RETURN_IF_ERROR(
        FitCombiners(main_, stage, labels.values, job.Begin("fitting the combiner", 0.7, 1)));
    if (!cross_fits) return CrossFitted();

    CrossFitted result = {Block::Dense(examples.size(), Week::kHours),
                          Block::Dense(examples.size(), Week::kHours)};
    const std::vector<Fold> folds = DealFolds(examples.size(), main_.combiners.size());
    const FirstStage fitted = StageOf(main_, examples.rows, blocks, fitted_scores);
    const bool any_main = !RowsOf(main_, lack_metadata).empty();
    // A combiner has too few weights to remember a listing, so one stands for the mean of all.
    const auto combine_fold = [&](size_t i) {
      const absl::Span<const Combiner> own(&main_.combiners[i], 1);
      RETURN_IF_ERROR(Combine(stage, folds[i].held, own, result.held_out));
      return any_main ? Combine(fitted, folds[i].held, own, result.fitted) : absl::OkStatus();
    };
    RETURN_IF_ERROR(TryParallelFor(folds.size(), combine_fold));
    RETURN_IF_ERROR(Combine(StageOf(text_, examples.rows, blocks, fitted_scores),
                            RowsOf(text_, lack_metadata), text_.combiners, result.fitted));
    return result;
  }

  // Returns each view's out-of-fold scores. The combiner of the text stack uses only one thread, so
  // it is fitted here too, in parallel with the views that it does not need.
  absl::StatusOr<std::vector<Block>> FitViews(absl::Span<const MaitreRow> rows,
                                              const Labels& labels,
                                              const std::vector<Block>& blocks, const Job& job) {
    std::vector<Block> scores(views_.size());
    const auto fit = [&](bool of_text) {
      const size_t lanes = rows.size() > kMaxForParallelViews ? 1 : views_.size();
      return TryParallelFor(lanes, [&](size_t lane) -> absl::Status {
        for (size_t i = lane; i < views_.size(); i += lanes) {
          if ((std::ranges::count(text_.views, i) > 0) != of_text) continue;
          View& view = views_[i];
          ASSIGN_OR_RETURN(scores[i], view.classifier.FitOutOfFold(view.inputs.From(blocks), labels,
                                                                   job.Item(i, views_.size())));
        }
        return absl::OkStatus();
      });
    };
    RETURN_IF_ERROR(fit(/*of_text=*/true));
    RETURN_IF_ERROR(TryParallelFor(2, [&](size_t i) {
      if (i == 1) return fit(/*of_text=*/false);
      return FitCombiners(text_, StageOf(text_, rows, blocks, scores), labels.values,
                          job.Item(0, views_.size()));
    }));
    return scores;
  }

  absl::Status FitCombiners(Stack& stack, const FirstStage& stage, Block labels,
                            const Job& job) const {
    if (stack.combiners.empty()) return absl::OkStatus();
    ThinPlainHours(*stage.views.front(), labels);
    std::vector<uint32_t> chosen(std::min<size_t>(labels.rows, kMaxToCombine));
    for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = i * labels.rows / chosen.size();
    ASSIGN_OR_RETURN(const HourTable hours, HourTable::Of(stage, chosen));
    const Block days = splits_closed_ ? DayTable(stage, chosen) : Block();
    const size_t folds = stack.combiners.size();
    return TryParallelFor(folds, [&](size_t fold) -> absl::Status {
      // The table has `count` rows for each restaurant, whose labels start at column `first`.
      const auto fit = [&](Classifier& classifier, Classifier::Blocks table, size_t first,
                           size_t count, const Job& part) {
        std::vector<uint32_t> rows;
        Labels known = {.values = {.columns = 1}};
        for (size_t i = 0; i < chosen.size(); ++i) {
          if (folds > 1 && chosen[i] % folds == fold) continue;
          for (size_t each = 0; each < count; ++each) {
            const float label = labels.Row(chosen[i])[first + each];
            if (std::isnan(label)) continue;
            rows.push_back(i * count + each);
            known.values.values.push_back(label);
          }
        }
        known.values.rows = rows.size();
        return classifier.Fit(SelectRows(table, rows), known, part, count);
      };
      Combiner& combiner = stack.combiners[fold];
      RETURN_IF_ERROR(fit(combiner.hours, hours.View(), 0, Week::kHours, job.Item(fold, folds)));
      if (!combiner.closed_days) return absl::OkStatus();
      return fit(*combiner.closed_days, {days.View()}, ClosedColumn(0), Week::kDays,
                 job.Item(fold, folds));
    });
  }

  // Sets the chosen rows of `out` to the mean of some combiners' probabilities.
  absl::Status Combine(const FirstStage& stage, absl::Span<const uint32_t> chosen,
                       absl::Span<const Combiner> combiners, Block& out) const {
    return TryParallelFor((chosen.size() + kBatch - 1) / kBatch, [&](size_t i) -> absl::Status {
      const absl::Span<const uint32_t> batch = chosen.subspan(i * kBatch, kBatch);
      ASSIGN_OR_RETURN(const HourTable hours, HourTable::Of(stage, batch));
      const Block days = splits_closed_ ? DayTable(stage, batch) : Block();
      Block mean = Block::Dense(hours.one_hot.rows, 1);
      for (const Combiner& combiner : combiners) {
        ASSIGN_OR_RETURN(const Block if_open, combiner.hours.Probabilities(hours.View(), {}));
        Block closed = Block::Dense(batch.size() * Week::kDays, 1);
        if (combiner.closed_days) {
          ASSIGN_OR_RETURN(closed, combiner.closed_days->Probabilities({days.View()}, {}));
        }
        for (size_t day = 0; day < closed.rows; ++day) {
          const float open = 1 - closed.values[day];
          for (int hour = 0; hour < Week::kHoursPerDay; ++hour) {
            const size_t row =
                day / Week::kDays * Week::kHours + WorkingHour(day % Week::kDays, hour);
            mean.values[row] += open * if_open.values[row] / combiners.size();
          }
        }
      }
      out.Scatter(mean, batch);
      return absl::OkStatus();
    });
  }

  bool splits_closed_;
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
