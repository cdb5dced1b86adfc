#include "server/rpc/dataset_service.h"

#include <utility>

#include "engine/ingest/upload.h"
#include "maitre/v1/dataset_service.grpc.pb.h"
#include "server/rpc/paging.h"
#include "server/rpc/small_writes.h"
#include "server/rpc/status.h"
#include "storage/browse.h"
#include "storage/datasets.h"
#include "storage/erasure.h"
#include "storage/export.h"
#include "storage/import.h"
#include "storage/verdicts.h"

namespace maitre {
namespace {

using google::protobuf::Empty;
using grpc::ServerContext;

class DatasetService final : public v1::DatasetService::Service {
 public:
  explicit DatasetService(const Backend& backend) : backend_(backend) {}

  grpc::Status ImportDataset(ServerContext* context,
                             grpc::ServerReader<v1::ImportDatasetRequest>* requests,
                             v1::ImportSummary* response) override {
    const auto next = [&](v1::ImportDatasetRequest& request) { return requests->Read(&request); };
    v1::ImportDatasetRequest first;
    if (!next(first) || !first.has_start()) {
      return {grpc::INVALID_ARGUMENT, "an import must begin with `start`, which names the dataset"};
    }
    const auto read = [&](auto&, auto, RecordSink& sink) {
      return ReadUpload(first.start(), next, sink);
    };
    return Write(*context, first.start().dataset(), read, response);
  }

  grpc::Status AddReviews(ServerContext* context, const v1::AddReviewsRequest* request,
                          v1::ImportSummary* response) override {
    const auto read = [&](storage::Transaction& transaction, storage::DatasetRevision before,
                          RecordSink& sink) {
      return ReadAdded(transaction, before, *request, sink);
    };
    return Write(*context, request->dataset(), read, response);
  }

  grpc::Status UpdateBusiness(ServerContext* context, const v1::UpdateBusinessRequest* request,
                              v1::ImportSummary* response) override {
    const auto read = [&](storage::Transaction& transaction, storage::DatasetRevision before,
                          RecordSink& sink) {
      return ReadUpdated(transaction, before, *request, sink);
    };
    return Write(*context, request->dataset(), read, response);
  }

  grpc::Status RecordVerdicts(ServerContext* context, const v1::RecordVerdictsRequest* request,
                              v1::RecordVerdictsResponse* response) override {
    auto recorded = storage::RecordVerdicts(backend_.database, *request,
                                            [&] { return context->IsCancelled(); });
    backend_.models.CatchUp();
    return Reply(std::move(recorded), response);
  }

  grpc::Status GetDataset(ServerContext*, const v1::GetDatasetRequest* request,
                          v1::Dataset* response) override {
    const auto stored = storage::GetDataset(backend_.database, request->name());
    if (stored.ok()) *response = stored->description;
    return ToGrpc(stored.status());
  }

  grpc::Status ExportDataset(ServerContext*, const v1::ExportDatasetRequest* request,
                             grpc::ServerWriter<v1::ExportDatasetResponse>* writer) override {
    return ToGrpc(storage::Export(backend_.database, *request,
                                  [&](const auto& records) { return writer->Write(records); }));
  }

  grpc::Status EraseUser(ServerContext* context, const v1::EraseUserRequest* request,
                         v1::EraseUserResponse* response) override {
    auto erased =
        storage::EraseUser(backend_.database, *request, [&] { return context->IsCancelled(); });
    backend_.models.CatchUp();
    return Reply(std::move(erased), response);
  }

  grpc::Status ListDatasets(ServerContext*, const v1::ListDatasetsRequest* request,
                            v1::ListDatasetsResponse* response) override {
    return ReplyWithPage(
        storage::ListDatasets(backend_.database, request->page_size(), request->page_token()),
        response, response->mutable_datasets());
  }

  grpc::Status ListBusinesses(ServerContext*, const v1::ListBusinessesRequest* request,
                              v1::ListBusinessesResponse* response) override {
    return ReplyWithPage(storage::ListBusinesses(backend_.database, *request), response,
                         response->mutable_businesses());
  }

  grpc::Status ListUsers(ServerContext*, const v1::ListUsersRequest* request,
                         v1::ListUsersResponse* response) override {
    return ReplyWithPage(storage::ListUsers(backend_.database, *request), response,
                         response->mutable_users());
  }

  grpc::Status DeleteDataset(ServerContext*, const v1::DeleteDatasetRequest* request,
                             Empty*) override {
    const absl::Status status =
        storage::DeleteDataset(backend_.database, request->name(), request->force());
    backend_.models.CatchUp();
    return ToGrpc(status);
  }

 private:
  grpc::Status Write(const ServerContext& context, const std::string& dataset,
                     storage::ReviseRecords read, v1::ImportSummary* response) const {
    const auto cancelled = [&] { return context.IsCancelled(); };
    auto summary = storage::Revise(backend_.database, dataset, read, cancelled);
    backend_.models.CatchUp();
    return Reply(std::move(summary), response);
  }

  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewDatasetService(const Backend& backend) {
  return std::make_unique<DatasetService>(backend);
}

}  // namespace maitre
