#include <memory>

#include "engine/ingest/layouts/layout.h"
#include "engine/ingest/upload.h"
#include "engine/records/sha256.h"
#include "server/retention/kept_revision.h"
#include "server/retention/pruning.h"
#include "server/rpc/services.h"
#include "server/writes/small_writes.h"
#include "storage/datasets/browse.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/export.h"
#include "storage/retention/policy.h"
#include "storage/writes/erasure.h"
#include "storage/writes/import.h"
#include "storage/writes/removal.h"
#include "storage/writes/write_queue.h"

namespace maitre {
namespace {

using storage::Receipt;

// A client hears of a write's success only once this server answers from what it wrote.
auto Acknowledge(const Backend& backend, const std::string& dataset, auto outcome) {
  if (outcome.ok()) backend.models.CatchUpOnDataset(dataset);
  return outcome;
}

// Runs write(receipt), which must store the receipt as it commits. A retry gets the first answer.
auto WriteOnce(const Backend& backend, const std::string& dataset, const auto& request,
               const auto& write) -> decltype(write(Receipt())) {
  ASSIGN_OR_RETURN(const auto receipt, Receipt::ForDataset(dataset, request.request_id(), request));
  return Acknowledge(backend, dataset,
                     storage::OrFirstAnswer(backend.database, receipt, write(receipt)));
}

absl::StatusOr<v1::ImportSummary> Import(const Backend& backend, Stream& stream) {
  v1::ImportDatasetRequest first;
  if (!stream.Read(first) || !first.has_start()) {
    return absl::InvalidArgumentError("an import must begin with `start`, which names the dataset");
  }
  const v1::ImportDatasetRequest::Start& start = first.start();
  ASSIGN_OR_RETURN(const Receipt of_start,
                   Receipt::ForDataset(start.dataset(), start.request_id(), start));

  // An import is the same as an earlier one if its start, its records and its files are. The
  // receipt stays empty until all of them have been read.
  Receipt receipt;
  Sha256 content;
  content.Add(of_start.request_sha256);
  const auto next = [&](v1::ImportDatasetRequest& request) {
    if (!stream.Read(request)) return false;
    if (!of_start.empty() && !request.has_chunk()) content.Add(request.SerializeAsString());
    return true;
  };
  const auto read = [&](RecordSink& sink) {
    absl::StatusOr<v1::ImportSummary> summary = ReadUpload(start, next, sink);
    if (summary.ok())
      receipt = {of_start.target, of_start.request_id, Sha256::Hex(content.Finish())};
    return summary;
  };
  auto imported = storage::Import(
      backend.database, start.dataset(), read, receipt,
      {.snapshot = start.snapshot(), .allow_large_removal = start.allow_large_removal()});
  return Acknowledge(backend, start.dataset(),
                     storage::OrFirstAnswer(backend.database, receipt, std::move(imported)));
}

// Its writes wait in the same lines as those of DatasetService.
void AddRemovalService(const Backend& backend, const std::shared_ptr<storage::WriteQueue>& queue,
                       Handlers& handlers) {
  Service service(handlers, "maitre.v1.RemovalService");
  service.Add("RemoveRecords", [&, queue](const v1::RemoveRecordsRequest& request) {
    return WriteOnce(backend, request.dataset(), request, [&](const Receipt& receipt) {
      return storage::RemoveRecords(*queue, request, receipt);
    });
  });
  service.Add("TakeDownReviews", [&, queue](const v1::TakeDownReviewsRequest& request) {
    return WriteOnce(backend, request.dataset(), request, [&](const Receipt& receipt) {
      return storage::TakeDownReviews(*queue, request, receipt);
    });
  });
  service.Add("GetRetention",
              [&](const v1::GetRetentionRequest&) { return storage::GetPolicy(backend.database); });
  service.Add("SetRetention", [&](const v1::SetRetentionRequest& request) {
    return storage::SetPolicy(backend.database, request.policy());
  });
  service.Add("Prune", [&](const v1::PruneRequest& request) {
    return Prune(backend.database, backend.models, request);
  });
}

}  // namespace

void AddDatasetService(const Backend& backend, Handlers& handlers) {
  storage::Database& database = backend.database;
  // Writes that wait for one dataset may take only half of the calls, so that all else goes on.
  const auto queue = std::make_shared<storage::WriteQueue>(database, (backend.most_calls + 1) / 2);
  const auto write_small = [&, queue](const auto& request) -> absl::StatusOr<v1::ImportSummary> {
    ASSIGN_OR_RETURN(storage::SmallWrite write, SmallWriteFor(request));
    write.dataset = request.dataset();
    ASSIGN_OR_RETURN(write.receipt,
                     Receipt::ForDataset(write.dataset, request.request_id(), request));
    return Acknowledge(backend, write.dataset, queue->Write(write));
  };

  AddRemovalService(backend, queue, handlers);
  Service service(handlers, "maitre.v1.DatasetService");
  service.Add("ImportDataset",
              [&](Stream& stream) { return stream.Reply(Import(backend, stream)); });
  service.Add("AddReviews",
              [=](const v1::AddReviewsRequest& request) { return write_small(request); });
  service.Add("AddEvents",
              [=](const v1::AddEventsRequest& request) { return write_small(request); });
  service.Add("UpdateBusiness",
              [=](const v1::UpdateBusinessRequest& request) { return write_small(request); });
  service.Add(
      "RecordVerdicts",
      [=](const v1::RecordVerdictsRequest& request) -> absl::StatusOr<v1::RecordVerdictsResponse> {
        ASSIGN_OR_RETURN(const v1::ImportSummary summary, write_small(request));
        v1::RecordVerdictsResponse response;
        response.set_dataset(summary.dataset());
        response.set_revision(summary.revision());
        response.set_businesses_written(summary.businesses_written());
        return response;
      });
  service.Add("GetDataset",
              [&](const v1::GetDatasetRequest& request) -> absl::StatusOr<v1::Dataset> {
                ASSIGN_OR_RETURN(const auto stored, storage::GetDataset(database, request.name()));
                return stored.description;
              });
  service.Add("ExportDataset", [&](const v1::ExportDatasetRequest& request, Stream& stream) {
    const auto send = [&](Stream& to) {
      return storage::Export(database, request, [&](const auto& part) { return to.Write(part); });
    };
    return request.revision() != 0 ? send(stream)
                                   : AnswerFromKeptRevision(backend.models, stream, send);
  });
  service.Add("EraseUser", [&, queue](const v1::EraseUserRequest& request) {
    return WriteOnce(backend, request.dataset(), request, [&](const Receipt& receipt) {
      return storage::EraseUser(database, *queue, request, receipt);
    });
  });
  service.Add("ListDatasets", [&](const v1::ListDatasetsRequest& request) {
    return storage::ListDatasets(database, request);
  });
  service.Add("ListLayouts", [](const v1::ListLayoutsRequest&) {
    v1::ListLayoutsResponse response;
    for (const Layout& layout : BuiltInLayouts()) *response.add_layouts() = layout.spec;
    return absl::StatusOr<v1::ListLayoutsResponse>(response);
  });
  const auto send_businesses = [&](const v1::ListBusinessesRequest& request, Stream& stream) {
    return stream.Reply(storage::ListBusinesses(database, request));
  };
  service.Add("ListBusinesses",
              FromKeptRevision<v1::ListBusinessesRequest>(backend.models, send_businesses));
  const auto send_users = [&](const v1::ListUsersRequest& request, Stream& stream) {
    return stream.Reply(storage::ListUsers(database, request));
  };
  service.Add("ListUsers", FromKeptRevision<v1::ListUsersRequest>(backend.models, send_users));
  service.Add("DeleteDataset", [&](const v1::DeleteDatasetRequest& request) {
    return WriteOnce(backend, request.name(), request, [&](const Receipt& receipt) {
      return AsEmpty(storage::DeleteDataset(database, request.name(), request.force(), receipt));
    });
  });
}

}  // namespace maitre
