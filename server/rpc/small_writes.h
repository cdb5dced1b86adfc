// The records of the writes that take one message. Each function is the `read` of a
// storage::Revise, so no other write to the dataset comes between its reading and its writing.
#pragma once

#include "absl/status/statusor.h"
#include "engine/records/record_sink.h"
#include "maitre/v1/dataset_service.pb.h"
#include "storage/datasets.h"

namespace maitre {

absl::StatusOr<v1::ImportSummary> ReadAdded(storage::Transaction& transaction,
                                            storage::DatasetRevision before,
                                            const v1::AddReviewsRequest& request, RecordSink& sink);

absl::StatusOr<v1::ImportSummary> ReadUpdated(storage::Transaction& transaction,
                                              storage::DatasetRevision before,
                                              const v1::UpdateBusinessRequest& request,
                                              RecordSink& sink);

}  // namespace maitre
