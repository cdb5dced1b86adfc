// The converter, maitre-xlsx. It reads a workbook from standard input, and writes the frames of
// engine/ingest/files/sheet_text.h to standard output. The server starts one for each workbook, so
// that a crash in Orcus, or a workbook that takes too much time or memory, ends only this process.
#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <new>
#include <string>

#include "absl/strings/numbers.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/xlsx/limits.h"
#include "engine/ingest/xlsx/workbook.h"

namespace maitre::xlsx {
namespace {

class StandardInput : public ByteSource {
 public:
  absl::StatusOr<absl::string_view> Read() override {
    return absl::string_view(buffer_.data(), std::fread(buffer_.data(), 1, buffer_.size(), stdin));
  }

 private:
  std::string buffer_ = std::string(64 << 10, '\0');
};

// Lowers a soft limit. One that is already lower stays.
void Limit(decltype(RLIMIT_AS) resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

void Send(Frame frame, absl::string_view content) {
  // Only CSV can be longer than a frame, unless a sheet has an absurd name, which is cut short.
  do {
    const absl::string_view piece = content.substr(0, kMaxFrameBytes);
    const FrameHeader header{frame, static_cast<uint32_t>(piece.size())};
    std::fwrite(&header, sizeof(header), 1, stdout);
    std::fwrite(piece.data(), 1, piece.size(), stdout);
    content.remove_prefix(piece.size());
  } while (frame == Frame::kCsv && !content.empty());
}

absl::Status Convert(int64_t most_bytes) try {
  StandardInput zip;
  return ConvertWorkbook(zip, std::min(most_bytes, kMaxWorkbookBytes), Send);
} catch (const std::bad_alloc&) {
  return BadInput("the workbook needs more than the limit of ", kMaxMemoryBytes >> 30,
                  " GB of memory; save its sheets as CSV");
}

}  // namespace
}  // namespace maitre::xlsx

int main(int argc, char** argv) {
  namespace xlsx = maitre::xlsx;
  int64_t most_bytes = 0;
  if (argc != 2 || !absl::SimpleAtoi(argv[1], &most_bytes)) {
    std::fputs("Usage: maitre-xlsx MOST_UNPACKED_BYTES <WORKBOOK\n", stderr);
    return 2;
  }
  xlsx::Limit(RLIMIT_AS, xlsx::kMaxMemoryBytes);
  xlsx::Limit(RLIMIT_CPU, xlsx::kMaxCpuSeconds);
  xlsx::Limit(RLIMIT_CORE, 0);
  const absl::Status converted = xlsx::Convert(most_bytes);
  xlsx::Send(converted.ok() ? maitre::Frame::kEnd : maitre::Frame::kError, converted.message());
}
