// The stream of messages that makes up an import: the way into this folder.
//
//   upload -> file -> json_records or table -> record_reader -> row_reader -> intake -> RecordSink
//      `------------------------------ typed records --------------------------^
#pragma once

#include <functional>

#include "absl/status/statusor.h"
#include "engine/records/record_sink.h"
#include "maitre/v1/dataset.pb.h"

namespace maitre {

// Waits for the next message and puts it in its argument. False once the stream has ended, for
// whatever reason.
using NextImportRequest = std::function<bool(v1::ImportDatasetRequest&)>;

// Reads all that follows an import's `start` into `sink`, one message at a time. It succeeds only
// if the last message is a `finish` whose sizes and digests match the bytes that arrived; after a
// failure the sink's records must be discarded.
//
// The summary has what reading can tell: the files, what was left out, and what looked odd.
absl::StatusOr<v1::ImportSummary> ReadUpload(const v1::ImportDatasetRequest::Start& start,
                                             const NextImportRequest& next, RecordSink& sink);

}  // namespace maitre
