#include "engine/taste/training/kind_weights.h"

#include <algorithm>
#include <cmath>

#include "base/status.h"
#include "engine/parallel.h"
#include "engine/taste/training/out_of_fold.h"

namespace maitre {
namespace {

// The weights are those of a mixture model. Each choice has one source: one of the user's actions,
// picked in proportion to its weight, or no action at all. Dismissals are never a source, so "no
// action" takes their index.
constexpr size_t kNoAction = MAITRE_DISMISSAL;
using BySource = std::array<double, kActionKinds>;

// The starting weight of "no action".
constexpr double kNoActionPrior = 0.3;
constexpr int kRounds = 200;
// A starting weight is believed as much as this many choices.
constexpr double kPriorChoices = 3;
// No kind falls below this, so that any event has some effect on a list.
constexpr double kLeastWeight = 0.01;

struct Choice {
  BySource amounts = {};  // The user's actions of each kind, with repeats discounted.
  BySource chances = {};  // The choice's chance against its negatives, given only that kind.
};

// The softmax probability of the first row.
double ChanceOfFirst(absl::Span<const float> scores, const float* offsets) {
  double total = 0;
  for (size_t i = 0; i < scores.size(); ++i)
    total += std::exp(std::min<double>(scores[i] + offsets[i] - scores[0] - offsets[0], 50));
  return 1 / total;
}

absl::StatusOr<std::vector<Choice>> AskByKind(const Fold& fold, const Fold::Query& query,
                                              const KindWeights& start, const Scorers& scorers,
                                              const Instance& ranker) {
  // Skip choices of a restaurant that is already in the history: the scorer own_events covers
  // those.
  std::vector<Fold::Example> examples;
  for (auto at =
           std::ranges::lower_bound(fold.examples, query.first_row, {}, &Fold::Example::first_row);
       at != fold.examples.end() && at->first_row < query.first_row + query.row_count; ++at) {
    if (at->chosen() &&
        !std::ranges::binary_search(query.history.actions, fold.candidates[at->first_row], {},
                                    &MaitreAction::restaurant))
      examples.push_back(*at);
  }
  std::vector<Choice> choices(examples.size());
  for (size_t source = 0; source < kActionKinds && !examples.empty(); ++source) {
    History part;
    double amount = source == kNoAction;
    for (MaitreAction action : query.history.actions) {
      if (action.kind != source || source == kNoAction) continue;
      amount += action.weight /= start.by_kind[source];
      part.actions.push_back(action);
    }
    if (amount == 0) continue;
    if (source == MAITRE_REVIEW) part.ratings = query.history.ratings;
    ASSIGN_OR_RETURN(const Signals signals,
                     scorers.Score(part, fold.catalogue, fold.CandidatesOf(query)));
    ASSIGN_OR_RETURN(const Block scores, ranker.Apply({.blocks = signals.Columns()}, {}));
    for (size_t i = 0; i < examples.size(); ++i) {
      const uint32_t row = examples[i].first_row;
      choices[i].amounts[source] = amount;
      choices[i].chances[source] = ChanceOfFirst(
          absl::MakeSpan(scores.values).subspan(row - query.first_row, examples[i].row_count),
          &fold.offsets[row]);
    }
  }
  return choices;
}

// Fits the mixture's weights by expectation-maximisation. Each round sets a weight to the number of
// choices that its source explains, divided by the source's opportunities to explain one.
BySource FitMixture(absl::Span<const Choice> choices, const BySource& prior) {
  BySource weights = prior;
  for (int round = 0; round < kRounds; ++round) {
    BySource explained = {};
    BySource exposure = {};
    for (const Choice& choice : choices) {
      double total = 0;
      double likelihood = 0;
      for (size_t i = 0; i < weights.size(); ++i) {
        total += weights[i] * choice.amounts[i];
        likelihood += weights[i] * choice.amounts[i] * choice.chances[i];
      }
      for (size_t i = 0; i < weights.size(); ++i) {
        explained[i] += weights[i] * choice.amounts[i] * choice.chances[i] / likelihood;
        exposure[i] += choice.amounts[i] / total;
      }
    }
    for (size_t i = 0; i < weights.size(); ++i)
      weights[i] = (explained[i] + kPriorChoices) / (exposure[i] + kPriorChoices / prior[i]);
  }
  return weights;
}

// Scales the weights of the kinds that are `present`, so that the heaviest is 1.
void Rescale(const std::array<bool, kActionKinds>& present, KindWeights& weights) {
  float heaviest = 0;
  for (size_t kind = 0; kind < kActionKinds; ++kind) {
    if (present[kind]) heaviest = std::max(heaviest, weights.by_kind[kind]);
  }
  for (size_t kind = 0; kind < kActionKinds; ++kind) {
    if (present[kind])
      weights.by_kind[kind] = std::max<float>(weights.by_kind[kind] / heaviest, kLeastWeight);
  }
}

}  // namespace

KindWeights StartingWeights(const Histories& histories, bool& several) {
  std::array<bool, kActionKinds> present = {};
  for (const Action& action : histories.actions) present[action.kind] = true;
  present[MAITRE_DISMISSAL] = false;
  several = std::ranges::count(present, true) > 1;
  KindWeights weights;
  Rescale(present, weights);
  return weights;
}

absl::StatusOr<KindWeights> LearnKindWeights(const Fold& fold, const KindWeights& start,
                                             const Scorers& scorers, const Step& ranker,
                                             const Job& job) {
  std::vector<Fold::Example> examples = fold.examples;
  std::erase_if(examples, [](const Fold::Example& example) { return !example.chosen(); });
  if (examples.empty()) return start;
  Scorers fitted = scorers.Unfitted();
  RETURN_IF_ERROR(fitted.Fit(fold.known, fold.catalogue, job));
  Block signals;
  RETURN_IF_ERROR(fold.AppendSignals(fitted, /*only_choices=*/true, signals));
  if (signals.columns == 0) return start;
  const auto [rows, labels] = LabelledRows::OfChoices(examples, fold.offsets);
  Instance fitted_ranker(ranker);
  RETURN_IF_ERROR(
      fitted_ranker.Fit({.blocks = SelectRows({signals.View()}, rows), .labels = &labels}, job));

  std::vector<std::vector<Choice>> by_user(fold.queries.size());
  RETURN_IF_ERROR(TryParallelFor(by_user.size(), [&](size_t i) -> absl::Status {
    if (fold.queries[i].history.actions.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(by_user[i], AskByKind(fold, fold.queries[i], start, fitted, fitted_ranker));
    return absl::OkStatus();
  }));
  std::vector<Choice> choices;
  for (const std::vector<Choice>& own : by_user)
    choices.insert(choices.end(), own.begin(), own.end());

  BySource prior;
  std::ranges::copy(start.by_kind, prior.begin());
  prior[kNoAction] = kNoActionPrior;
  const BySource mixture = FitMixture(choices, prior);
  KindWeights learned = start;
  std::array<bool, kActionKinds> present = {};
  for (size_t kind = 0; kind < kNoAction; ++kind) {
    present[kind] =
        std::ranges::any_of(choices, [&](auto& each) { return each.amounts[kind] > 0; });
    if (present[kind]) learned.by_kind[kind] = mixture[kind];
  }
  Rescale(present, learned);
  return learned;
}

}  // namespace maitre
