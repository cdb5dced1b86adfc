#include "engine/ingest/files/workbook_reader.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <memory>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "base/process.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/sheet_text.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/xlsx/limits.h"

namespace maitre {
namespace {

namespace fs = std::filesystem;

// A running maitre-xlsx. Read returns the CSV of the current sheet.
class Converter : public ByteSource {
 public:
  static absl::StatusOr<std::unique_ptr<Converter>> Start(int64_t most_bytes) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
      return absl::ErrnoToStatus(errno, "cannot make a pair of sockets");
    }
    const absl::Cleanup close_ends = [&] { std::ranges::for_each(ends, close); };
    ASSIGN_OR_RETURN(Descriptor ours, Descriptor::Copy(ends[0]));
    // The build tree has the installed layout.
    const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
    absl::StatusOr<Process> process =
        Process::Spawn({.arguments = {prefix / "lib/maitre/maitre-xlsx", absl::StrCat(most_bytes)},
                        .descriptors = {{ends[1], STDIN_FILENO}, {ends[1], STDOUT_FILENO}}});
    if (!process.ok()) return absl::InternalError(process.status().message());
    return std::make_unique<Converter>(std::move(ours), *std::move(process));
  }

  Converter(Descriptor socket, Process process)
      : socket_(std::move(socket)), process_(std::move(process)) {}

  // The converter takes all of its input before it writes, so the two never wait for each other.
  absl::Status Feed(ByteSource& zip) {
    while (true) {
      ASSIGN_OR_RETURN(const absl::string_view bytes, zip.Read());
      // If it has stopped reading, its output says why.
      if (bytes.empty() || !Send(bytes)) break;
    }
    shutdown(socket_.number(), SHUT_WR);
    return absl::OkStatus();
  }

  absl::Status ReadSheets(ReadSheet read) {
    RETURN_IF_ERROR(Advance());
    while (frame_ == Frame::kSheet) {
      const std::string name = content_;
      std::vector<std::string> passed_over;
      for (Advance().IgnoreError(); frame_ == Frame::kPassOver; Advance().IgnoreError()) {
        passed_over.push_back(content_);
      }
      content_was_read_ = false;
      RETURN_IF_ERROR(read(name, passed_over, *this));
      while (frame_ == Frame::kCsv) RETURN_IF_ERROR(Advance());
    }
    return error_;
  }

  absl::StatusOr<absl::string_view> Read() override {
    if (frame_ == Frame::kCsv && std::exchange(content_was_read_, true)) RETURN_IF_ERROR(Advance());
    RETURN_IF_ERROR(error_);
    return frame_ == Frame::kCsv ? content_ : absl::string_view();
  }

  bool is_sheet() const override { return true; }

 private:
  bool Send(absl::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t sent = send(socket_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return false;
      bytes.remove_prefix(std::max<ssize_t>(sent, 0));
    }
    return true;
  }

  bool Receive(void* buffer, size_t size) {
    for (size_t done = 0; done < size;) {
      const ssize_t got = recv(socket_.number(), static_cast<char*>(buffer) + done, size - done, 0);
      if (got == 0 || (got < 0 && errno != EINTR)) return false;
      done += std::max<ssize_t>(got, 0);
    }
    return true;
  }

  // Moves to the next frame. After a failure that is kError, and `error_` keeps the cause.
  absl::Status Advance() {
    FrameHeader header{};
    bool whole = Receive(&header, sizeof(header)) && header.size <= kMaxFrameBytes;
    if (whole) content_.resize(header.size);
    whole = whole && Receive(content_.data(), content_.size());
    frame_ = whole ? header.frame : Frame::kError;
    if (frame_ == Frame::kError) error_ = whole && IsUtf8(content_) ? BadInput(content_) : Died();
    return error_;
  }

  absl::Status Died() {
    const Process::Exit exit = process_.Wait(absl::Seconds(10)).value_or(Process::Exit());
    if (exit.signal == SIGXCPU) {
      return BadInput("the workbook takes more than the limit of ", xlsx::kMaxCpuSeconds,
                      " seconds to read; save its sheets as CSV");
    }
    if (exit.signal == SIGKILL || exit.code != 0) {
      return absl::InternalError(absl::StrCat("maitre-xlsx, which reads workbooks, ended with ",
                                              exit.ToString(), "; save the sheets as CSV"));
    }
    return BadInput("the workbook is damaged, as it stopped the XML parser; open it in a ",
                    "spreadsheet, and save it again as .xlsx or CSV");
  }

  Descriptor socket_;
  Process process_;
  Frame frame_ = Frame::kEnd;
  std::string content_;
  bool content_was_read_ = false;
  absl::Status error_;
};

}  // namespace

bool IsOfficePart(absl::string_view name) {
  constexpr absl::string_view kFolders[] = {"_rels", "docProps", "xl", "customXml", "[trash]"};
  if (absl::EndsWith(name, ".xml")) return true;
  name.remove_prefix(std::min(name.find_first_not_of("./"), name.size()));
  const absl::string_view start = name.substr(0, name.find_first_of("/\\"));
  return std::ranges::any_of(kFolders,
                             [&](auto each) { return absl::EqualsIgnoreCase(start, each); });
}

absl::Status ReadWorkbook(ByteSource& zip, int64_t most_bytes, ReadSheet read) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Converter> converter, Converter::Start(most_bytes));
  RETURN_IF_ERROR(converter->Feed(zip));
  return converter->ReadSheets(read);
}

}  // namespace maitre
