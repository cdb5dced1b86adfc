#include "server/operations/submit.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "engine/evaluation/experiment.h"
#include "engine/presets.h"
#include "engine/studies.h"
#include "server/serving/pin.h"
#include "storage/datasets/datasets.h"
#include "storage/models/models.h"
#include "storage/names.h"
#include "storage/operations/operations.h"
#include "storage/writes/receipts.h"

namespace maitre {
namespace {

// A gRPC client takes 4,194,304 bytes by default. The rest is for an operation's smaller fields.
constexpr size_t kLargestOperation = 4'000'000;

// A request with its defaults filled in and its recipes spelled out.
struct Completed {
  void Needs(const Recipe& recipe) {
    for (const auto& [name, version] : recipe.Plugins()) plugins.insert(name);
  }

  v1::Operation operation;
  std::set<std::string> plugins;
  size_t result_bytes = 0;  // About the most that its model or evaluation adds to the operation.
};

absl::Status CheckFitsInMessage(const Completed& completed) {
  const size_t bytes = completed.operation.ByteSizeLong() + completed.result_bytes;
  if (bytes <= kLargestOperation) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "with its recipes spelled out and its result, this operation would take %.1f MB, and a "
      "message holds at most 4; use shorter word lists, or fewer candidates or values to sweep",
      bytes / 1e6));
}

absl::Status ResolveInPlace(storage::Database& database, const Registry& registry, v1::Task task,
                            v1::Candidate& candidate) {
  if (candidate.has_model()) {
    ASSIGN_OR_RETURN(const auto name, storage::ModelName::Parse(candidate.model()));
    ASSIGN_OR_RETURN(const v1::Model model, storage::GetModel(database, name));
    RETURN_IF_ERROR(CheckTask(model.name(), model.task(), task));
    *candidate.mutable_recipe() = model.recipe();
    if (candidate.name().empty()) {
      candidate.set_name(storage::ModelName{model.name(), model.version()}.ToString());
    }
  }
  ASSIGN_OR_RETURN(candidate, Resolve(registry, task, candidate));
  return absl::OkStatus();
}

// For each candidate, the model to test as it is stored, or none if its recipe is to be trained.
// Training a recipe afresh cannot tell apart versions that differ in their data, and a model of
// hours can be tested beside recipes on any dataset but its own.
absl::StatusOr<std::vector<std::optional<v1::Model>>> ModelsAsStored(
    storage::Database& database, const v1::EvaluateRequest& request, int64_t tested_dataset_id) {
  std::vector<std::optional<v1::Model>> models;
  for (const v1::Candidate& candidate : request.candidates()) {
    std::optional<v1::Model>& model = models.emplace_back();
    if (!candidate.has_model() || !candidate.additions().empty() || !candidate.settings().empty())
      continue;
    ASSIGN_OR_RETURN(const auto name, storage::ModelName::Parse(candidate.model()));
    ASSIGN_OR_RETURN(model, storage::GetModel(database, name));
    RETURN_IF_ERROR(CheckTask(model->name(), model->task(), request.task()));
  }
  const auto is_foreign = [&](const auto& model) {
    return model && model->dataset_id() != tested_dataset_id;
  };
  if (models.size() > 1 &&
      std::ranges::count(models, false, &std::optional<v1::Model>::has_value) == 0) {
    const bool foreign = std::ranges::any_of(models, is_foreign);
    const bool one_recipe = std::ranges::all_of(models, [&](const auto& model) {
      return google::protobuf::util::MessageDifferencer::Equals(model->recipe(),
                                                                models[0]->recipe());
    });
    if (request.task() == v1::HOURS ? one_recipe && !foreign : one_recipe || foreign) return models;
  }
  for (std::optional<v1::Model>& model : models) {
    if (request.task() != v1::HOURS || !is_foreign(model)) model.reset();
  }
  return models;
}

// Fixes a candidate's version, and notes it among the models to test as they are.
void PinAsStored(const v1::Model& model, v1::Candidate& candidate, Materials& materials) {
  candidate.set_model(storage::ModelName{model.name(), model.version()}.ToString());
  if (candidate.name().empty()) candidate.set_name(candidate.model());
  materials.models[candidate.model()].recipe = model.recipe();
}

absl::StatusOr<Completed> Complete(storage::Database& database, const Registry& registry,
                                   v1::TrainRequest request, int64_t /*dataset_id*/) {
  if (request.name().empty()) request.set_name(std::string(DefaultModelName(request.task())));
  RETURN_IF_ERROR(storage::CheckName("model", request.name()));
  // A version for the other task would break everyone who uses the name.
  const absl::StatusOr<v1::Model> live = storage::GetModel(database, {request.name()});
  if (!absl::IsNotFound(live.status())) {
    RETURN_IF_ERROR(live.status());
    RETURN_IF_ERROR(CheckTask(request.name(), live->task(), request.task()));
  }
  Completed completed;
  request.clear_live_version();
  if (request.promote_unless_worse() && live.ok()) {
    request.set_live_version(live->version());
    if (request.candidate().ByteSizeLong() == 0)
      request.mutable_candidate()->set_model(absl::StrCat(live->name(), "@", live->version()));
    for (const auto& [plugin, version] : live->plugins()) completed.plugins.insert(plugin);
    v1::Candidate again;
    *again.mutable_recipe() = live->recipe();
    RETURN_IF_ERROR(
        At("the live version's recipe", RecipeOf(registry, request.task(), again).status()));
  }
  RETURN_IF_ERROR(ResolveInPlace(database, registry, request.task(), *request.mutable_candidate()));
  ASSIGN_OR_RETURN(const Recipe recipe, RecipeOf(registry, request.task(), request.candidate()));
  completed.Needs(recipe);
  *completed.operation.mutable_train() = std::move(request);
  return completed;
}

absl::StatusOr<Completed> Complete(storage::Database& database, const Registry& registry,
                                   v1::EvaluateRequest request, int64_t dataset_id) {
  RETURN_IF_ERROR(ExpandStudy(request));
  int64_t tested_dataset_id = dataset_id;
  if (const v1::HoursProtocol& protocol = request.protocol().hours(); protocol.has_test_dataset()) {
    RETURN_IF_ERROR(storage::CheckName("dataset", protocol.test_dataset()));
    ASSIGN_OR_RETURN(const auto tested, storage::GetDataset(database, protocol.test_dataset()));
    tested_dataset_id = tested.newest().dataset_id;
  }
  Materials materials;
  std::set<std::string> names;
  ASSIGN_OR_RETURN(const auto as_stored, ModelsAsStored(database, request, tested_dataset_id));
  for (size_t i = 0; v1::Candidate & candidate : *request.mutable_candidates()) {
    if (const std::optional<v1::Model>& model = as_stored[i++]) {
      PinAsStored(*model, candidate, materials);
    } else {
      RETURN_IF_ERROR(ResolveInPlace(database, registry, request.task(), candidate));
    }
    if (!names.insert(candidate.name()).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("two candidates are named \"", candidate.name(), "\"; rename or drop one"));
    }
  }
  ASSIGN_OR_RETURN(const Experiment experiment, Experiment::Plan(registry, request, materials));
  Completed completed;
  for (const Contender& contender : experiment.contenders) completed.Needs(contender.recipe);
  completed.result_bytes = experiment.description.ByteSizeLong() + experiment.MeasurementBytes();
  *completed.operation.mutable_evaluate() = std::move(request);
  return completed;
}

absl::StatusOr<v1::Operation> Queue(storage::Database& database, const Registry& registry,
                                    const auto& request) {
  RETURN_IF_ERROR(storage::CheckRequestId(request.request_id()));
  // Before any check, because what the first request named may have changed since.
  ASSIGN_OR_RETURN(const auto earlier, storage::FindOperation(database, request.request_id()));
  if (earlier) return *earlier;

  if (request.task() != v1::HOURS && request.task() != v1::TASTE) {
    return absl::InvalidArgumentError("set task to HOURS or TASTE");
  }
  RETURN_IF_ERROR(storage::CheckName("dataset", request.dataset()));
  ASSIGN_OR_RETURN(const auto dataset, storage::GetDataset(database, request.dataset()));
  ASSIGN_OR_RETURN(const Completed completed,
                   Complete(database, registry, request, dataset.newest().dataset_id));
  RETURN_IF_ERROR(CheckFitsInMessage(completed));
  return storage::AddOperation(database, completed.operation, request.request_id(),
                               dataset.newest(), completed.plugins);
}

}  // namespace

absl::StatusOr<v1::Operation> Submit(storage::Database& database, const Registry& registry,
                                     const v1::TrainRequest& request) {
  return Queue(database, registry, request);
}

absl::StatusOr<v1::Operation> Submit(storage::Database& database, const Registry& registry,
                                     const v1::EvaluateRequest& request) {
  return Queue(database, registry, request);
}

}  // namespace maitre
