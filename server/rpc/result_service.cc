#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "engine/presets.h"
#include "engine/studies.h"
#include "maitre/v1/result_service.grpc.pb.h"
#include "server/http/evaluation_page.h"
#include "server/rpc/paging.h"
#include "server/rpc/services.h"
#include "server/rpc/status.h"
#include "server/serving/promotion.h"
#include "storage/evaluations/evaluations.h"
#include "storage/evaluations/held_out_reviews.h"
#include "storage/models/models.h"

namespace maitre {
namespace {

using google::protobuf::Empty;
using grpc::ServerContext;
using storage::Receipt;

// A file's name, and what a loader says of it, need not be UTF-8.
std::string Ascii(absl::string_view text) {
  return absl::StrReplaceAll(absl::CHexEscape(text), {{R"(\")", "\""}, {R"(\')", "'"}});
}

class ResultService final : public v1::ResultService::Service {
 public:
  explicit ResultService(const Backend& backend) : backend_(backend) {}

  grpc::Status GetModel(ServerContext*, const v1::GetModelRequest* request,
                        v1::Model* response) override {
    const auto name = storage::ModelName::Parse(request->name());
    if (!name.ok()) return ToGrpc(name.status());
    return Reply(storage::GetModel(backend_.database, *name), response);
  }

  grpc::Status ListModels(ServerContext*, const v1::ListModelsRequest* request,
                          v1::ListModelsResponse* response) override {
    return ReplyWithPage(
        storage::ListModels(backend_.database, request->page_size(), request->page_token()),
        response, response->mutable_models());
  }

  grpc::Status DeleteModel(ServerContext*, const v1::DeleteModelRequest* request,
                           Empty* response) override {
    const auto name = storage::ModelName::Parse(request->name());
    if (!name.ok()) return ToGrpc(name.status());
    return WriteOnce(*request, response, [&](const Receipt& receipt) {
      return AsEmpty(storage::DeleteModel(backend_.database, *name, receipt));
    });
  }

  grpc::Status PromoteModel(ServerContext*, const v1::PromoteModelRequest* request,
                            v1::AliasMove* response) override {
    backend_.plugins.Scan();
    return WriteOnce(*request, response, [&](const Receipt& receipt) {
      return maitre::PromoteModel(backend_.database, backend_.models, *request, receipt);
    });
  }

  grpc::Status RollBackModel(ServerContext*, const v1::RollBackModelRequest* request,
                             v1::AliasMove* response) override {
    return WriteOnce(*request, response, [&](const Receipt& receipt) {
      return maitre::RollBackModel(backend_.database, backend_.models, *request, receipt);
    });
  }

  grpc::Status DeleteAlias(ServerContext*, const v1::DeleteAliasRequest* request,
                           Empty* response) override {
    return WriteOnce(*request, response, [&](const Receipt& receipt) {
      return AsEmpty(maitre::DeleteAlias(backend_.database, *request, receipt));
    });
  }

  grpc::Status PruneModel(ServerContext*, const v1::PruneModelRequest* request,
                          v1::PruneModelResponse* response) override {
    return WriteOnce(*request, response, [&](const Receipt& receipt) {
      return maitre::PruneModel(backend_.database, backend_.models, *request, receipt);
    });
  }

  grpc::Status GetEvaluation(ServerContext*, const v1::GetEvaluationRequest* request,
                             v1::Evaluation* response) override {
    return Reply(storage::GetEvaluation(backend_.database, request->id()), response);
  }

  grpc::Status ExportEvaluation(ServerContext*, const v1::ExportEvaluationRequest* request,
                                grpc::ServerWriter<v1::ExportEvaluationResponse>* writer) override {
    return ToGrpc(storage::ExportHeldOutReviews(
        backend_.database, request->id(), [&](const auto& batch) { return writer->Write(batch); }));
  }

  grpc::Status RenderEvaluation(ServerContext*, const v1::RenderEvaluationRequest* request,
                                grpc::ServerWriter<v1::RenderEvaluationResponse>* writer) override {
    constexpr size_t kPartBytes = 1 << 20;
    const auto evaluation = storage::GetEvaluation(backend_.database, request->id());
    if (!evaluation.ok()) return ToGrpc(evaluation.status());
    const absl::StatusOr<std::string> page = EvaluationPage(*evaluation);
    if (!page.ok()) return ToGrpc(page.status());
    v1::RenderEvaluationResponse part;
    for (size_t start = 0; start < page->size(); start += kPartBytes) {
      part.set_html(page->substr(start, kPartBytes));
      if (!writer->Write(part)) return grpc::Status::CANCELLED;
    }
    return grpc::Status::OK;
  }

  grpc::Status ListEvaluations(ServerContext*, const v1::ListEvaluationsRequest* request,
                               v1::ListEvaluationsResponse* response) override {
    return ReplyWithPage(
        storage::ListEvaluations(backend_.database, request->page_size(), request->page_token()),
        response, response->mutable_evaluations());
  }

  grpc::Status DeleteEvaluation(ServerContext*, const v1::DeleteEvaluationRequest* request,
                                Empty*) override {
    return ToGrpc(storage::DeleteEvaluation(backend_.database, request->id()));
  }

  grpc::Status ListPlugins(ServerContext*, const v1::ListPluginsRequest*,
                           v1::ListPluginsResponse* response) override {
    const std::vector<v1::Component> components = backend_.plugins.Scan()->Describe();
    response->mutable_components()->Assign(components.begin(), components.end());
    for (const auto& [file, reason] : backend_.plugins.refusals()) {
      v1::ListPluginsResponse::Refusal& refusal = *response->add_refusals();
      refusal.set_file(Ascii(file.string()));
      refusal.set_reason(Ascii(reason));
    }
    return grpc::Status::OK;
  }

  grpc::Status ListPresets(ServerContext*, const v1::ListPresetsRequest*,
                           v1::ListPresetsResponse* response) override {
    const std::vector<v1::Preset> presets = Presets();
    response->mutable_presets()->Assign(presets.begin(), presets.end());
    return grpc::Status::OK;
  }

  grpc::Status ListStudies(ServerContext*, const v1::ListStudiesRequest*,
                           v1::ListStudiesResponse* response) override {
    const std::vector<v1::Study> studies = Studies();
    response->mutable_studies()->Assign(studies.begin(), studies.end());
    return grpc::Status::OK;
  }

 private:
  // Runs write(receipt), which changes the model that the request names and must store the receipt
  // as it commits. The client hears of its success only once this server answers from it.
  template <typename Request, typename Response, typename Write>
  grpc::Status WriteOnce(const Request& request, Response* response, const Write& write) const {
    const std::string name = request.name().substr(0, request.name().find('@'));
    const auto receipt = Receipt::ForModel(name, request.request_id(), request);
    if (!receipt.ok()) return ToGrpc(receipt.status());
    auto outcome = storage::OrFirstAnswer(backend_.database, *receipt, write(*receipt));
    if (outcome.ok()) backend_.models.CatchUpOnModel(name);
    return Reply(std::move(outcome), response);
  }

  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewResultService(const Backend& backend) {
  return std::make_unique<ResultService>(backend);
}

}  // namespace maitre
