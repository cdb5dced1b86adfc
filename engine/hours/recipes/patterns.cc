#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "base/status.h"
#include "engine/hours/decoding/decoder.h"
#include "engine/hours/recipes/estimator.h"
#include "engine/parallel.h"
#include "engine/pipeline/classifier.h"
#include "engine/pipeline/features.h"

namespace maitre {
namespace {

// Chooses among the patterns that one working day had in training.
class DayClassifier {
 public:
  DayClassifier(int day, const Step& learner, bool own_decision)
      : day_(day), own_decision_(own_decision), classifier_(learner) {}

  absl::Status Fit(Classifier::Blocks blocks, const Block& weeks, const Job& job) {
    std::vector<uint32_t> known;
    Labels labels;
    std::map<uint32_t, uint32_t> classes;
    for (uint32_t row = 0; row < weeks.rows; ++row) {
      const std::optional<uint32_t> pattern = PatternOf(weeks.Row(row), day_);
      if (!pattern) continue;
      const auto [found, added] = classes.try_emplace(*pattern, classes.size());
      if (added) patterns_.push_back(*pattern);
      known.push_back(row);
      labels.classes.push_back(found->second);
    }
    if (patterns_.size() < 2) return absl::OkStatus();
    labels.values = Block::Dense(known.size(), patterns_.size());
    for (size_t row = 0; row < known.size(); ++row) labels.values.Row(row)[labels.classes[row]] = 1;
    return own_decision_ ? classifier_.FitUncalibrated(SelectRows(blocks, known), labels, job)
                         : classifier_.Fit(SelectRows(blocks, known), labels, job);
  }

  // Writes this day's hours into each row of `weeks`. An hour's probability is the sum of those of
  // the patterns in which it is open.
  absl::Status Predict(Classifier::Blocks blocks, const Job& job, Block& weeks) const {
    ASSIGN_OR_RETURN(const Block shares, Shares(blocks, job));
    for (size_t row = 0; row < weeks.rows; ++row) {
      const absl::Span<const float> share = shares.Row(row);
      const float total = std::accumulate(share.begin(), share.end(), 0.0F);
      for (int hour = 0; hour < Week::kHoursPerDay; ++hour) {
        float open = 0;
        for (size_t i = 0; i < share.size(); ++i) open += (patterns_[i] >> hour & 1) * share[i];
        weeks.Row(row)[WorkingHour(day_, hour)] = total > 0 ? open / total : 0.5F;
      }
    }
    return absl::OkStatus();
  }

  void Transfer(sdk::State& state) {
    state(patterns_);
    if (patterns_.size() >= 2) state(classifier_);
  }

 private:
  // Returns rows x patterns: values in proportion to the patterns' probabilities.
  absl::StatusOr<Block> Shares(Classifier::Blocks blocks, const Job& job) const {
    Block shares = Block::Dense(blocks.front().rows, patterns_.size());
    if (patterns_.size() < 2) {
      std::ranges::fill(shares.values, 1);
      return shares;
    }
    if (!own_decision_) return classifier_.Probabilities(blocks, job);
    ASSIGN_OR_RETURN(const Block scores, classifier_.Scores(blocks, job));
    for (size_t row = 0; row < scores.rows; ++row) {
      const absl::Span<const float> score = scores.Row(row);
      shares.Row(row)[std::ranges::max_element(score) - score.begin()] = 1;
    }
    return shares;
  }

  int day_;
  bool own_decision_;
  Classifier classifier_;
  std::vector<uint32_t> patterns_;  // The pattern that each class stands for.
};

class Patterns : public Estimator {
 public:
  Patterns(const Pipeline& pipeline, bool own_decision) : inputs_(features_.Add(pipeline)) {
    for (int day = 0; day < Week::kDays; ++day)
      days_.emplace_back(day, *pipeline.learner, own_decision);
  }

  absl::Status Fit(const Examples& examples, const Job& job) override {
    ASSIGN_OR_RETURN(
        const std::vector<Block> blocks,
        features_.Fit({.corpus = examples.corpus, .rows = examples.rows, .labels = &examples.weeks},
                      job.Begin("extracting features", 0, 0.1)));
    examples.release_corpus();
    const Job fitting = job.Begin("fitting each day", 0.1, 1);
    return TryParallelFor(days_.size(), [&](size_t day) {
      return days_[day].Fit(inputs_.From(blocks), examples.weeks.values,
                            fitting.Item(day, days_.size()));
    });
  }

  absl::StatusOr<Block> Probabilities(const MaitreCorpus& corpus, absl::Span<const MaitreRow> rows,
                                      const Job& job) const override {
    ASSIGN_OR_RETURN(const std::vector<Block> blocks,
                     features_.Apply({.corpus = &corpus, .rows = rows}, job));
    Block weeks = Block::Dense(rows.size(), Week::kHours);
    for (const DayClassifier& day : days_)
      RETURN_IF_ERROR(day.Predict(inputs_.From(blocks), job, weeks));
    return weeks;
  }

  void Transfer(sdk::State& state) override {
    state(features_);
    for (DayClassifier& day : days_) state(day);
  }

 private:
  Features features_;
  Features::Selection inputs_;
  std::vector<DayClassifier> days_;
};

}  // namespace

std::unique_ptr<Estimator> PatternsEstimator(const Recipe& recipe) {
  return std::make_unique<Patterns>(recipe.slot("pipeline").front(),
                                    recipe.setting("decision").text == "own");
}

}  // namespace maitre
