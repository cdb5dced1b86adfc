#include "base/status.h"
#include "engine/hours/evaluation/hours_split.h"
#include "engine/retraining/check.h"

namespace maitre {
namespace {

constexpr Criterion kCriteria[] = {{"error", "error", /*higher_is_better=*/false, 0.05}};

// The businesses of the default test part, or all the others, with their reviews.
Snapshot PartOf(const Snapshot& data, bool test) {
  Snapshot::Builder builder;
  for (size_t i = 0; i < data.businesses().size(); ++i) {
    if ((DefaultPart(data.businesses()[i]) == Part::kTest) != test) continue;
    builder.AddBusinessOf(data, i);
    for (const Review& review : data.ReviewsOf(i)) builder.Add(review);
  }
  return std::move(builder).Build();
}

}  // namespace

absl::StatusOr<Check> CheckHours(const CheckInput& input) {
  v1::EvaluateRequest request;
  request.set_task(v1::HOURS);
  request.set_dataset(input.fresh.request.dataset());
  request.set_seed(input.fresh.request.seed());
  Materials materials;
  const auto enter = [&](const char* name, const VersionTraining& version,
                         double from) -> absl::Status {
    ASSIGN_OR_RETURN(TrainedModel model,
                     Train(input.registry, version.request, PartOf(version.data, /*test=*/false),
                           input.progress.Part(from, from + 0.45)));
    materials.models[name] = {model.description.recipe(), std::move(model.artifact)};
    request.add_candidates()->set_model(name);
    return absl::OkStatus();
  };
  if (absl::Status live = enter(kLiveVersion, input.live, 0); !live.ok()) return Unchecked(live);
  if (absl::Status fresh = enter(kNewVersion, input.fresh, 0.45); !fresh.ok())
    return Untrainable(fresh);

  absl::StatusOr<v1::Evaluation> evaluation =
      Evaluate(input.registry, request, PartOf(input.live.data, /*test=*/true),
               input.progress.Part(0.9, 1), materials);
  if (!evaluation.ok()) return Unchecked(evaluation.status());
  for (v1::Candidate& candidate : *evaluation->mutable_candidates())
    *candidate.mutable_recipe() = materials.models.at(candidate.name()).recipe;
  evaluation->set_protocol(
      "Tested on one restaurant in five, chosen by a hash of their ids; the majority week is their "
      "own.");
  return Judge(*std::move(evaluation), kCriteria, input.is_routine);
}

}  // namespace maitre
