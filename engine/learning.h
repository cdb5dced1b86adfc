// Training and evaluation, for either task. Both use every core, and give the same result on any
// number of them. Data that lacks what the task needs is FAILED_PRECONDITION, naming the field.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/evaluation/experiment.h"
#include "engine/pipeline/progress.h"
#include "engine/pipeline/registry.h"
#include "engine/records/snapshot.h"
#include "maitre/v1/operation.pb.h"

namespace maitre {

struct TrainedModel {
  // All but the version, revision and creation time, which storage gives it.
  v1::Model description;
  // Checksummed bytes for HoursModel::Load or Recommender::Load.
  std::string artifact;
};

// Train and Evaluate take the snapshot by value, so that they can free its reviews early.
absl::StatusOr<TrainedModel> Train(const Registry& registry, const v1::TrainRequest& request,
                                   Snapshot snapshot, const Progress& progress = {});

// Fills in all but the id, revision and creation time. If the protocol keeps predictions, they go
// to `kept`.
absl::StatusOr<v1::Evaluation> Evaluate(const Registry& registry,
                                        const v1::EvaluateRequest& request, Snapshot snapshot,
                                        const Progress& progress = {},
                                        const Materials& materials = {},
                                        v1::ExportEvaluationResponse* kept = nullptr);

}  // namespace maitre
