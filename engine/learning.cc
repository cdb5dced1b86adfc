#include "engine/learning.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "engine/hours/closures/closure_examples.h"
#include "engine/hours/evaluation/evaluate_hours.h"
#include "engine/hours/hours_model.h"
#include "engine/hours/training_choice.h"
#include "engine/parallel.h"
#include "engine/pipeline/artifact.h"
#include "engine/presets.h"
#include "engine/taste/evaluation/evaluate_stored.h"
#include "engine/taste/evaluation/evaluate_taste.h"
#include "engine/taste/per_user/vote_table.h"
#include "engine/taste/per_user/voting.h"
#include "engine/taste/taste_model.h"

namespace maitre {
namespace {

// Parts that run side by side report out of order. So the job reports the greatest fraction so far.
Job JobFor(uint32_t seed, const Progress& progress) {
  const auto report = [progress, furthest = std::make_shared<std::atomic<double>>(0)](
                          absl::string_view stage, double fraction) {
    double seen = *furthest;
    while (seen < fraction && !furthest->compare_exchange_weak(seen, fraction)) {
    }
    progress.Report(stage, std::max(seen, fraction));
  };
  return {.seed = seed, .parallel = true, .progress = Progress(report)};
}

absl::StatusOr<TrainedModel> TrainHours(const Recipe& recipe, Snapshot& snapshot, const Job& job) {
  ASSIGN_OR_RETURN(const std::vector<uint32_t> listed, ListedRestaurants(snapshot));
  job.Begin("tokenising", 0, 0.1);
  auto corpus = std::make_unique<Corpus>(snapshot, listed);
  ASSIGN_OR_RETURN(Examples examples,
                   ChooseTraining(recipe, Examples::Of(snapshot, listed, *corpus)));
  std::vector<ClosureExample> closures =
      ReadClosureExamples(snapshot, ChooseForClosures(recipe, snapshot.businesses()), examples);
  std::future<void> dropped;  // Nothing below reads the snapshot's reviews.
  if (!recipe.ReadsRawText()) {
    corpus->ForgetText();
    dropped = std::async(std::launch::async, [&] { snapshot.DropReviews(); });
  }
  examples.release_corpus = [&] { corpus.reset(); };
  HoursModel model(recipe);
  RETURN_IF_ERROR(TryParallelFor(2, [&](size_t part) {
    if (part == 0) return model.Fit(examples, job.Begin("training", 0.1, 1));
    model.FitClosures(std::exchange(closures, {}));
    return absl::OkStatus();
  }));

  TrainedModel trained;
  trained.description.set_restaurant_count(examples.size());
  for (const MaitreRow& row : examples.rows)
    trained.description.set_review_count(trained.description.review_count() + row.review_count);
  ASSIGN_OR_RETURN(trained.artifact,
                   WriteArtifact(v1::HOURS, recipe, [&](sdk::State& state) { state(model); }));
  return trained;
}

absl::StatusOr<TrainedModel> TrainTaste(const Recipe& recipe, Snapshot& snapshot, const Job& job) {
  TrainedModel trained;
  TasteModel model(recipe);
  const double share = IsPerUser(recipe) ? 0.05 : 1;
  RETURN_IF_ERROR(model.Fit(snapshot, {}, job.Begin("training", 0, share)));
  ASSIGN_OR_RETURN(VoteTable votes,
                   VoteTable::Fit(recipe, snapshot, job.Begin("training", share, 1)));
  v1::Model& description = trained.description;
  for (const uint32_t restaurant : RestaurantsIn(snapshot)) {
    description.set_restaurant_count(description.restaurant_count() + 1);
    description.set_review_count(description.review_count() +
                                 snapshot.ReviewsOf(restaurant).size());
  }
  // Freeing the reviews takes as long as writing the model, which points into none of them.
  RETURN_IF_ERROR(TryParallelFor(2, [&](size_t part) -> absl::Status {
    if (part == 1) {
      snapshot.DropReviews();
    } else {
      ASSIGN_OR_RETURN(trained.artifact, WriteArtifact(v1::TASTE, recipe, [&](sdk::State& state) {
                         state(model, votes);
                       }));
    }
    return absl::OkStatus();
  }));
  return trained;
}

}  // namespace

absl::StatusOr<TrainedModel> Train(const Registry& registry, const v1::TrainRequest& request,
                                   Snapshot snapshot, const Progress& progress) {
  ASSIGN_OR_RETURN(const Recipe recipe, RecipeOf(registry, request.task(), request.candidate()));
  const Job job = JobFor(request.seed(), progress);
  ASSIGN_OR_RETURN(TrainedModel trained, request.task() == v1::HOURS
                                             ? TrainHours(recipe, snapshot, job)
                                             : TrainTaste(recipe, snapshot, job));
  v1::Model& model = trained.description;
  model.set_name(request.name().empty() ? absl::AsciiStrToLower(v1::Task_Name(request.task()))
                                        : request.name());
  model.set_task(request.task());
  model.set_dataset(request.dataset());
  *model.mutable_recipe() = recipe.ToProto();
  for (const auto& [plugin, version] : recipe.Plugins())
    (*model.mutable_plugins())[plugin] = version;
  model.set_seed(request.seed());
  model.set_size_bytes(trained.artifact.size());
  return trained;
}

absl::StatusOr<v1::Evaluation> Evaluate(const Registry& registry,
                                        const v1::EvaluateRequest& request, Snapshot snapshot,
                                        const Progress& progress, const Materials& materials,
                                        v1::ExportEvaluationResponse* kept) {
  ASSIGN_OR_RETURN(Experiment experiment, Experiment::Plan(registry, request, materials));
  v1::Evaluation evaluation = std::move(experiment.description);
  const Job job = JobFor(request.seed(), progress);
  RETURN_IF_ERROR(request.task() == v1::HOURS
                      ? EvaluateHours(experiment, std::move(snapshot), job, evaluation, kept)
                  : materials.models.empty()
                      ? EvaluateTaste(experiment, snapshot, job, evaluation, kept)
                      : EvaluateStoredTaste(experiment, snapshot, job, evaluation));
  return evaluation;
}

}  // namespace maitre
