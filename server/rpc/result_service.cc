#include "api/quoted.h"
#include "engine/presets.h"
#include "engine/studies.h"
#include "server/http/evaluation_page.h"
#include "server/rpc/services.h"
#include "server/serving/promotion.h"
#include "storage/evaluations/evaluations.h"
#include "storage/evaluations/held_out.h"
#include "storage/models/models.h"

namespace maitre {
namespace {

using google::protobuf::Empty;
using storage::Receipt;

// Runs write(receipt), which changes the model that the request names and must store the receipt
// as it commits. The client hears of its success only once this server answers from the change.
auto WriteOnce(const Backend& backend, const auto& request, const auto& write)
    -> decltype(write(Receipt())) {
  const std::string name = request.name().substr(0, request.name().find('@'));
  ASSIGN_OR_RETURN(const Receipt receipt, Receipt::ForModel(name, request.request_id(), request));
  auto outcome = storage::OrFirstAnswer(backend.database, receipt, write(receipt));
  if (outcome.ok()) backend.models.CatchUpOnModel(name);
  return outcome;
}

absl::Status Render(storage::Database& database, int32_t evaluation_id, Stream& stream) {
  constexpr size_t kPartBytes = 1 << 20;
  ASSIGN_OR_RETURN(const auto evaluation, storage::GetEvaluation(database, evaluation_id));
  ASSIGN_OR_RETURN(const std::string page, EvaluationPage(evaluation));
  v1::RenderEvaluationResponse part;
  for (size_t start = 0; start < page.size(); start += kPartBytes) {
    part.set_html(page.substr(start, kPartBytes));
    if (!stream.Write(part)) return absl::CancelledError();
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ListPluginsResponse> ListPlugins(PluginFolders& plugins) {
  v1::ListPluginsResponse response;
  for (const v1::Component& each : plugins.Scan()->Describe()) *response.add_components() = each;
  for (const auto& [file, reason] : plugins.refusals()) {
    v1::ListPluginsResponse::Refusal& refusal = *response.add_refusals();
    // A protobuf string must be UTF-8, which a file's name and a loader's error need not be.
    refusal.set_file(Escaped(file.string()));
    refusal.set_reason(Escaped(reason));
  }
  return response;
}

}  // namespace

void AddResultService(const Backend& backend, Handlers& handlers) {
  storage::Database& database = backend.database;
  Service service(handlers, "maitre.v1.ResultService");
  service.Add("GetModel", [&](const v1::GetModelRequest& request) -> absl::StatusOr<v1::Model> {
    ASSIGN_OR_RETURN(const auto name, storage::ModelName::Parse(request.name()));
    return storage::GetModel(database, name);
  });
  service.Add("ListModels", [&](const v1::ListModelsRequest& request) {
    return storage::ListModels(database, request);
  });
  service.Add("DeleteModel", [&](const v1::DeleteModelRequest& request) -> absl::StatusOr<Empty> {
    ASSIGN_OR_RETURN(const auto name, storage::ModelName::Parse(request.name()));
    return WriteOnce(backend, request, [&](const Receipt& receipt) {
      return AsEmpty(storage::DeleteModel(database, name, receipt));
    });
  });
  service.Add("PromoteModel", [&](const v1::PromoteModelRequest& request) {
    backend.plugins.Scan();
    return WriteOnce(backend, request, [&](const Receipt& receipt) {
      return PromoteModel(database, backend.models, request, receipt);
    });
  });
  service.Add("RollBackModel", [&](const v1::RollBackModelRequest& request) {
    return WriteOnce(backend, request, [&](const Receipt& receipt) {
      return RollBackModel(database, backend.models, request, receipt);
    });
  });
  service.Add("DeleteAlias", [&](const v1::DeleteAliasRequest& request) {
    return WriteOnce(backend, request, [&](const Receipt& receipt) {
      return AsEmpty(DeleteAlias(database, request, receipt));
    });
  });
  service.Add("PruneModel", [&](const v1::PruneModelRequest& request) {
    return WriteOnce(backend, request, [&](const Receipt& receipt) {
      return PruneModel(database, backend.models, request, receipt);
    });
  });
  service.Add("GetEvaluation", [&](const v1::GetEvaluationRequest& request) {
    return storage::GetEvaluation(database, request.id());
  });
  service.Add("ExportEvaluation", [&](const v1::ExportEvaluationRequest& request, Stream& stream) {
    return storage::ExportHeldOut(database, request.id(),
                                  [&](const auto& batch) { return stream.Write(batch); });
  });
  service.Add("RenderEvaluation", [&](const v1::RenderEvaluationRequest& request, Stream& stream) {
    return Render(database, request.id(), stream);
  });
  service.Add("ListEvaluations", [&](const v1::ListEvaluationsRequest& request) {
    return storage::ListEvaluations(database, request);
  });
  service.Add("DeleteEvaluation", [&](const v1::DeleteEvaluationRequest& request) {
    return AsEmpty(storage::DeleteEvaluation(database, request.id()));
  });
  service.Add("ListPlugins",
              [&](const v1::ListPluginsRequest&) { return ListPlugins(backend.plugins); });
  service.Add("ListPresets", [](const v1::ListPresetsRequest&) {
    v1::ListPresetsResponse response;
    for (const v1::Preset& preset : Presets()) *response.add_presets() = preset;
    return absl::StatusOr<v1::ListPresetsResponse>(response);
  });
  service.Add("ListStudies", [](const v1::ListStudiesRequest&) {
    v1::ListStudiesResponse response;
    for (const v1::Study& study : Studies()) *response.add_studies() = study;
    return absl::StatusOr<v1::ListStudiesResponse>(response);
  });
}

}  // namespace maitre
