#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "maitre/v1/dataset.pb.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// Passes a revision's businesses in the order of their ids, then its reviews and its events in the
// order of their keys, to `send`, in messages of about 1 MB. CANCELLED once that returns false. It
// holds no connection while `send` runs.
absl::Status Export(Database& database, const v1::ExportDatasetRequest& request,
                    absl::FunctionRef<bool(const v1::ExportDatasetResponse&)> send);

}  // namespace maitre::storage
