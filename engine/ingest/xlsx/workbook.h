// Turns an XLSX workbook into CSV: the way into this folder.
//
// Orcus parses the XML. Its own XLSX filter is not used, because in version 0.17 that drops inline
// strings and error cells, and does not tell of hidden sheets or of dates that count from 1904.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "engine/ingest/files/byte_source.h"
#include "engine/ingest/files/sheet_text.h"

namespace maitre::xlsx {

using SendFrame = absl::FunctionRef<void(Frame frame, absl::string_view content)>;

// Sends the frames of each sheet in turn, but not kEnd or kError. `most_bytes` limits the size of
// the workbook, both packed and unpacked.
absl::Status ConvertWorkbook(ByteSource& zip, int64_t most_bytes, SendFrame send);

}  // namespace maitre::xlsx
