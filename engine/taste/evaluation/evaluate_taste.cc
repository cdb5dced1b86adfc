#include "engine/taste/evaluation/evaluate_taste.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>

#include "base/status.h"
#include "engine/evaluation/curves.h"
#include "engine/evaluation/tuning.h"
#include "engine/taste/evaluation/evaluator.h"
#include "engine/taste/evaluation/list_baselines.h"
#include "engine/taste/taste_model.h"

namespace maitre {
namespace {

// The slices of a split by time, by the size of a user's history.
constexpr struct {
  const char* name;
  uint32_t least;
  uint32_t most;
} kSlices[] = {{"history 1-2", 1, 2}, {"history 3-19", 3, 19}, {"history 20+", 20, UINT32_MAX}};

v1::ExportEvaluationResponse HeldOutReviews(const Snapshot& snapshot, const TestSplit& split,
                                            absl::Span<const Predictions> results) {
  v1::ExportEvaluationResponse rows;
  std::vector<bool> unlisted = split.hidden;
  unlisted.resize(snapshot.reviews().size());
  const auto add = [&](size_t position) -> v1::HeldOutReview& {
    unlisted[position] = false;
    const Review& review = snapshot.reviews()[position];
    v1::HeldOutReview& row = *rows.add_reviews();
    row.set_review_id(std::string(review.key));
    row.set_user_id(std::string(review.user_id));
    row.set_business_id(std::string(review.business_id));
    if (review.stars) row.set_stars(*review.stars);
    return row;
  };
  for (size_t user = 0; user < split.users.size(); ++user) {
    for (size_t i = 0; i < split.users[user].held.size(); ++i) {
      v1::HeldOutReview& row = add(split.users[user].held_reviews[i]);
      for (const Predictions& result : results) {
        const Answer& answer = result.answers[user];
        if (answer.chances.empty()) continue;
        v1::HeldOutReview::Prediction& prediction = *row.add_predictions();
        prediction.set_candidate(result.name);
        prediction.set_like_probability(answer.chances[i]);
        prediction.set_recommended(answer.recommended[i]);
        prediction.set_pipeline(answer.pipeline);
        if (!answer.shares.empty() && answer.shares[i] != kNoVotes)
          prediction.set_vote_share(answer.shares[i]);
      }
    }
  }
  for (size_t position = 0; position < unlisted.size(); ++position) {
    if (unlisted[position]) add(position);
  }
  return rows;
}

// Whether a sweep varies only what orders lists, and so cannot move the chances.
bool VariesListsAlone(const Recipe& recipe, const v1::Sweep& sweep) {
  if (sweep.values().empty()) return false;
  const auto with = [&](int value) {
    v1::Recipe varied = recipe.With(sweep.parameter(), sweep.values(value))->ToProto();
    for (v1::Recipe::Slot& slot : *varied.mutable_slots()) {
      if (slot.name() == "rank_signals" || slot.name() == "rank") slot.clear_pipelines();
    }
    return varied;
  };
  return google::protobuf::util::MessageDifferencer::Equals(with(0), with(1));
}

// The contender's recipe, with its tuning done on a split of the training part.
absl::StatusOr<Recipe> Tuned(const Contender& contender, const Experiment& experiment,
                             const Snapshot& snapshot, const Job& job, v1::Evaluation& evaluation) {
  if (contender.tuning.empty()) return contender.recipe;
  ASSIGN_OR_RETURN(TestSplit split, TestSplit::Of(snapshot, experiment.protocol.taste(),
                                                  experiment.validation ? 2 : 1));
  const bool by_lists =
      split.RatingCount() == 0 || std::ranges::any_of(contender.tuning, [&](const auto& sweep) {
        return VariesListsAlone(contender.recipe, sweep);
      });
  Evaluator evaluator(snapshot, std::move(split));
  const auto loss_of = [&](const Recipe& recipe) -> absl::StatusOr<Estimate> {
    ASSIGN_OR_RETURN(const Predictions result, evaluator.Try(recipe, job));
    return (by_lists ? NdcgShortfallOf : LogLossOf)(evaluator.split().users, result.answers);
  };
  v1::Evaluation unreported;
  return Tune(contender, loss_of, by_lists ? "ndcg_shortfall" : "log_loss",
              contender.ReportTo(contender.on_curve() ? unreported : evaluation));
}

// Returns the position of the baseline that lists are compared with, or the size if it is absent.
size_t FindNearby(absl::Span<const Predictions> results) {
  return std::ranges::find(results, kPopularNearby, &Predictions::name) - results.begin();
}

// Reports the figures for all test users. The first `candidates` results are not baselines.
void ReportWhole(const TestSplit& split, absl::Span<const Predictions> results, size_t candidates,
                 uint64_t seed, v1::Evaluation& evaluation) {
  const std::vector<TestUser>& users = split.users;
  const size_t nearby = FindNearby(results);
  for (size_t i = 0; i < results.size(); ++i) {
    const Predictions& result = results[i];
    const Report report = {evaluation, result.name};
    Measure(users, result.answers, seed, report);
    Compare(users, result.answers, results.front().answers, seed, report);
    if (i < candidates && nearby < results.size())
      CompareLists(users, result.answers, results[nearby].answers, "nearby", report);
    for (const Predictions& other : results.first(i)) {
      if (IsVersionName(result.name) && IsVersionName(other.name)) {
        ReportDifferences(users, result.answers, other.answers, seed,
                          report.Slice(SliceAgainst(other.name)));
      }
    }
    if (split.of_ratings_at_random())
      MeasureBriefly(users, result.newcomers, seed, report.Slice("three reviews"));
  }
}

// Reports the main figures for each of kSlices.
void ReportSlices(const TestSplit& split, absl::Span<const Predictions> results, size_t candidates,
                  uint64_t seed, v1::Evaluation& evaluation) {
  for (const auto& slice : kSlices) {
    std::vector<TestUser> users;
    std::vector<Answers> answers(results.size());
    const auto gather = [&](const std::vector<TestUser>& from, Answers Predictions::*given) {
      for (size_t user = 0; user < from.size(); ++user) {
        if (from[user].history_size < slice.least || from[user].history_size > slice.most) continue;
        users.push_back(from[user]);
        for (size_t i = 0; i < results.size(); ++i) answers[i].push_back((results[i].*given)[user]);
      }
    };
    gather(split.users, &Predictions::answers);
    gather(split.light_users, &Predictions::newcomers);
    for (size_t i = 0; i < results.size(); ++i) {
      const Report report = {evaluation, results[i].name, slice.name};
      MeasureBriefly(users, answers[i], seed, report);
      if (i >= candidates) continue;
      CompareLists(users, answers[i], answers[FindNearby(results)], "nearby", report);
      if (i > 0) CompareLists(users, answers[i], answers.front(), "first", report);
    }
  }
}

}  // namespace

absl::Status EvaluateTaste(const Experiment& experiment, const Snapshot& snapshot, const Job& job,
                           v1::Evaluation& evaluation, v1::ExportEvaluationResponse* kept) {
  const v1::TasteProtocol& protocol = experiment.protocol.taste();
  ASSIGN_OR_RETURN(const std::optional<Snapshot> selected, SelectReviews(snapshot, protocol));
  const Snapshot& data = selected ? *selected : snapshot;
  RETURN_IF_ERROR(CheckLearnable(Histories::Of(data, RestaurantsIn(data))));
  ASSIGN_OR_RETURN(TestSplit cut, TestSplit::Of(data, protocol, experiment.validation ? 1 : 0));
  const bool only_likes = std::ranges::none_of(data.reviews(), [](const Review& review) {
    return review.stars && *review.stars < kLikeStars;
  });
  const bool lists_suffice = !data.events().empty() || (only_likes && !cut.of_ratings_at_random());
  if (!lists_suffice) RETURN_IF_ERROR(CheckTestRatings(cut.users));
  Evaluator evaluator(data, std::move(cut));
  const TestSplit& split = evaluator.split();
  evaluation.set_protocol(
      absl::StrCat(experiment.validation ? "Validated" : "Tested", " on ", split.description, "."));

  // The baselines that are recipes come last, and serve only the split of ratings at random.
  absl::Span<const Contender> contenders = experiment.contenders;
  while (!split.of_ratings_at_random() && contenders.back().is_baseline) {
    contenders.remove_suffix(1);
    evaluation.mutable_candidates()->RemoveLast();
  }
  std::vector<Predictions> results;
  v1::Evaluation details;
  const double share = 1.0 / (contenders.size() + 1);
  for (size_t i = 0; i < contenders.size(); ++i) {
    const Contender& contender = contenders[i];
    const Job part = job.Begin("training", i * share, (i + 1) * share);
    ASSIGN_OR_RETURN(const Recipe recipe, Tuned(contender, experiment, data, part, details));
    ASSIGN_OR_RETURN(Predictions result, evaluator.Try(recipe, part));
    if (contender.on_curve()) {
      MeasureBriefly(split.users, result.answers, job.seed, contender.ReportTo(details));
      continue;
    }
    results.emplace_back(std::move(result)).name = contender.name;
    if (const std::optional<PipelineGrid>& grid = evaluator.grid())
      grid->Tabulate(ThresholdOf(recipe), job.seed, contender.ReportTo(details));
  }
  const size_t candidates = results.size();
  ASSIGN_OR_RETURN(std::vector<Predictions> baselines,
                   evaluator.TryBaselines(job.Begin("measuring the baselines", 1 - share, 1)));
  std::ranges::move(baselines, std::back_inserter(results));
  ReportWhole(split, results, candidates, job.seed, evaluation);
  if (!split.of_ratings_at_random()) ReportSlices(split, results, candidates, job.seed, evaluation);
  evaluation.mutable_measurements()->MergeFrom(details.measurements());
  EndCurvesWithData(experiment, evaluation);
  MarkChoicesOnCurves("log_loss", evaluation);
  if (kept != nullptr && protocol.keep_predictions()) *kept = HeldOutReviews(data, split, results);
  return absl::OkStatus();
}

}  // namespace maitre
