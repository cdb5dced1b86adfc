#include "server/rpc/dataset_service.h"

#include <utility>

#include "engine/ingest/upload.h"
#include "engine/records/sha256.h"
#include "maitre/v1/dataset_service.grpc.pb.h"
#include "server/rpc/paging.h"
#include "server/rpc/small_writes.h"
#include "server/rpc/status.h"
#include "storage/datasets/browse.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/export.h"
#include "storage/writes/erasure.h"
#include "storage/writes/import.h"
#include "storage/writes/write_queue.h"

namespace maitre {
namespace {

using google::protobuf::Empty;
using grpc::ServerContext;
using storage::Receipt;

class DatasetService final : public v1::DatasetService::Service {
 public:
  // Writes that wait for one dataset may take half of the calls, so that all else goes on.
  explicit DatasetService(const Backend& backend)
      : backend_(backend), queue_(backend.database, (backend.most_calls + 1) / 2) {}

  grpc::Status ImportDataset(ServerContext*, grpc::ServerReader<v1::ImportDatasetRequest>* requests,
                             v1::ImportSummary* response) override {
    v1::ImportDatasetRequest first;
    if (!requests->Read(&first) || !first.has_start()) {
      return {grpc::INVALID_ARGUMENT, "an import must begin with `start`, which names the dataset"};
    }
    const v1::ImportDatasetRequest::Start& start = first.start();
    const auto of_start = Receipt::ForDataset(start.dataset(), start.request_id(), start);
    if (!of_start.ok()) return ToGrpc(of_start.status());

    // An import is the same as an earlier one if its start, its records and its files are. The
    // receipt stays empty until all of them have been read.
    Receipt receipt;
    Sha256 content;
    content.Add(of_start->request_sha256);
    const auto next = [&](v1::ImportDatasetRequest& request) {
      if (!requests->Read(&request)) return false;
      if (!of_start->empty() && !request.has_chunk()) content.Add(request.SerializeAsString());
      return true;
    };
    const auto read = [&](RecordSink& sink) {
      absl::StatusOr<v1::ImportSummary> summary = ReadUpload(start, next, sink);
      if (summary.ok())
        receipt = {of_start->target, of_start->request_id, Sha256::Hex(content.Finish())};
      return summary;
    };
    auto imported = storage::Import(backend_.database, start.dataset(), read, receipt);
    return Acknowledge(start.dataset(),
                       storage::OrFirstAnswer(backend_.database, receipt, std::move(imported)),
                       response);
  }

  grpc::Status AddReviews(ServerContext*, const v1::AddReviewsRequest* request,
                          v1::ImportSummary* response) override {
    return Acknowledge(request->dataset(), WriteSmall(*request), response);
  }

  grpc::Status AddEvents(ServerContext*, const v1::AddEventsRequest* request,
                         v1::ImportSummary* response) override {
    return Acknowledge(request->dataset(), WriteSmall(*request), response);
  }

  grpc::Status UpdateBusiness(ServerContext*, const v1::UpdateBusinessRequest* request,
                              v1::ImportSummary* response) override {
    return Acknowledge(request->dataset(), WriteSmall(*request), response);
  }

  grpc::Status RecordVerdicts(ServerContext*, const v1::RecordVerdictsRequest* request,
                              v1::RecordVerdictsResponse* response) override {
    v1::ImportSummary summary;
    const grpc::Status status = Acknowledge(request->dataset(), WriteSmall(*request), &summary);
    response->set_dataset(summary.dataset());
    response->set_revision(summary.revision());
    response->set_businesses_written(summary.businesses_written());
    return status;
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

  grpc::Status EraseUser(ServerContext*, const v1::EraseUserRequest* request,
                         v1::EraseUserResponse* response) override {
    return WriteOnce(request->dataset(), *request, response, [&](const Receipt& receipt) {
      return storage::EraseUser(backend_.database, queue_, *request, receipt);
    });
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
                             Empty* response) override {
    return WriteOnce(request->name(), *request, response, [&](const Receipt& receipt) {
      return AsEmpty(
          storage::DeleteDataset(backend_.database, request->name(), request->force(), receipt));
    });
  }

 private:
  // A client hears of a write's success only once this server answers from it.
  template <typename Response>
  grpc::Status Acknowledge(const std::string& dataset, absl::StatusOr<Response> outcome,
                           Response* response) const {
    if (outcome.ok()) backend_.models.CatchUpOnDataset(dataset);
    return Reply(std::move(outcome), response);
  }

  // Runs write(receipt), which must store the receipt as it commits.
  template <typename Request, typename Response, typename Write>
  grpc::Status WriteOnce(const std::string& dataset, const Request& request, Response* response,
                         const Write& write) const {
    const auto receipt = Receipt::ForDataset(dataset, request.request_id(), request);
    if (!receipt.ok()) return ToGrpc(receipt.status());
    return Acknowledge(
        dataset, storage::OrFirstAnswer(backend_.database, *receipt, write(*receipt)), response);
  }

  absl::StatusOr<v1::ImportSummary> WriteSmall(const auto& request) {
    ASSIGN_OR_RETURN(storage::SmallWrite write, SmallWriteFor(request));
    write.dataset = request.dataset();
    ASSIGN_OR_RETURN(write.receipt,
                     Receipt::ForDataset(write.dataset, request.request_id(), request));
    return queue_.Write(write);
  }

  const Backend backend_;
  storage::WriteQueue queue_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewDatasetService(const Backend& backend) {
  return std::make_unique<DatasetService>(backend);
}

}  // namespace maitre
