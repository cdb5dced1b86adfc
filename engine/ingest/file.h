#pragma once

#include <string>

#include "absl/status/status.h"
#include "engine/ingest/byte_source.h"
#include "engine/records/record_sink.h"
#include "maitre/v1/dataset.pb.h"

namespace maitre {

// Reads one file's records into `sink`, and notes in `summary` what was passed over or looked odd.
// The format comes from the file's first bytes; its name serves only in messages. A file that is
// passed over is not read to its end.
absl::Status ReadFile(const std::string& name, ByteSource& bytes,
                      const v1::ImportDatasetRequest::Start& options, RecordSink& sink,
                      v1::ImportSummary& summary);

}  // namespace maitre
