#include "server/plugin_folders.h"

#include <elf.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <optional>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "base/pause.h"
#include "base/process.h"
#include "base/status.h"
#include "engine/records/sha256.h"
#include "server/log.h"

namespace maitre {
namespace {

namespace fs = std::filesystem;

// A file that has changed more recently than this may still be being written.
constexpr absl::Duration kSettlingTime = absl::Milliseconds(300);
constexpr absl::Duration kLongestTrial = absl::Seconds(10);
constexpr absl::Duration kStopPeriod = absl::Milliseconds(100);
constexpr std::chrono::seconds kScanPeriod(1);
constexpr int64_t kLargestFile = int64_t{1} << 30;

// In the order of their names. A folder that cannot be read has none.
std::vector<fs::path> LibrariesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator item(folder, error); !error && item != end(item);
       item.increment(error)) {
    if (item->path().extension() == ".so") files.push_back(item->path());
  }
  std::ranges::sort(files);
  return files;
}

absl::StatusOr<std::string> ReadWhole(const fs::path& file, int64_t size) {
  if (size > kLargestFile) return absl::FailedPreconditionError("it is larger than 1 GB");
  std::string bytes(size, '\0');
  if (std::ifstream(file, std::ios::binary).read(bytes.data(), size)) return bytes;
  return absl::ErrnoToStatus(errno, "it cannot be read");
}

// The loader maps a library without checking its length. A linker puts the table of sections last,
// so a file that has the end of that table is whole.
absl::Status CheckWhole(absl::string_view bytes) {
  ElfW(Ehdr) header{};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    return absl::FailedPreconditionError("it is not a shared library");
  }
  const size_t length = size_t{header.e_shnum} * header.e_shentsize;
  if (header.e_shoff <= bytes.size() && length <= bytes.size() - header.e_shoff && length > 0 &&
      bytes.substr(header.e_shoff + length - header.e_shentsize, header.e_shentsize)
              .find_first_not_of('\0') != absl::string_view::npos) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError("it is cut short; it will be tried again when it changes");
}

absl::Status TryInChild(const fs::path& library, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(auto child,
                   Process::Spawn({.arguments = {"/proc/self/exe", kTryPluginFlag, library},
                                   .descriptors = {{STDERR_FILENO, STDOUT_FILENO}}}));
  std::optional<Process::Exit> exit;
  // Counted in steps, so that a pause of the whole machine is not taken for a hang.
  for (absl::Duration waited; !exit && waited < kLongestTrial; waited += kStopPeriod) {
    if (stop.stop_requested()) return absl::CancelledError("the server stopped during its trial");
    exit = child.Wait(kStopPeriod);
  }
  if (!exit) return absl::FailedPreconditionError("it hangs while it is loaded");
  if (exit->ok()) return absl::OkStatus();
  return absl::FailedPreconditionError("loading it ends the process, with " + exit->ToString());
}

// Copies a library into memory, tries it in a child process if asked to, and returns its
// descriptor. The copy is never closed. Its path would be reused, and the loader would mistake that
// library for it.
absl::StatusOr<int> MakeCopy(const fs::path& file, absl::string_view bytes, bool needs_trial,
                             const std::stop_token& stop) {
  const int copy = memfd_create(file.filename().c_str(), MFD_CLOEXEC);
  if (copy < 0) return absl::ErrnoToStatus(errno, "it cannot be copied");
  absl::Status status;
  if (write(copy, bytes.data(), bytes.size()) != std::ssize(bytes)) {
    status = absl::ErrnoToStatus(errno, "it cannot be copied");
  } else if (needs_trial) {
    status = TryInChild(PathOfCopy(copy), stop);
  }
  if (status.ok()) return copy;
  close(copy);
  return status;
}

}  // namespace

absl::StatusOr<std::unique_ptr<PluginFolders>> PluginFolders::Open(
    const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    std::error_code error;
    if (const fs::directory_iterator readable(folder, error); error) {
      return absl::FailedPreconditionError(
          absl::StrCat("cannot read the plugin folder ", folder.string(), ": ", error.message()));
    }
  }
  std::unique_ptr<PluginFolders> plugins(new PluginFolders(folders));
  for (const fs::path& file : LibrariesIn(folders.front()))
    plugins->Examine(file, /*built_in=*/true);
  plugins->Scan();
  const std::lock_guard scanning(plugins->scanning_);
  plugins->watcher_ = std::jthread([self = plugins.get()](const std::stop_token& stop) {
    while (Pause(kScanPeriod, stop)) self->Scan();
  });
  plugins->closing_ = plugins->watcher_.get_stop_token();
  return plugins;
}

std::shared_ptr<const Registry> PluginFolders::Scan() {
  const std::lock_guard scanning(scanning_);
  std::vector<fs::path> present;
  for (auto folder = folders_.begin(); folder != folders_.end(); ++folder) {
    const auto same = [&](const fs::path& other) {
      std::error_code error;
      return fs::equivalent(*folder, other, error);
    };
    if (std::any_of(folders_.begin(), folder, same)) continue;
    for (const fs::path& file : LibrariesIn(*folder)) Examine(present.emplace_back(file), false);
  }
  const auto gone = [&](const auto& each) { return std::ranges::count(present, each.first) == 0; };
  std::erase_if(seen_,
                [&](const auto& each) { return gone(each) && each.second.loaded_digest.empty(); });
  const std::lock_guard lock(mutex_);
  std::erase_if(refusals_, gone);
  return registry_;
}

std::shared_ptr<const Registry> PluginFolders::registry() const {
  const std::lock_guard lock(mutex_);
  return registry_;
}

std::vector<int> PluginFolders::copies() const {
  const std::lock_guard lock(mutex_);
  return copies_;
}

std::map<fs::path, std::string> PluginFolders::refusals() const {
  const std::lock_guard lock(mutex_);
  return refusals_;
}

void PluginFolders::Examine(const fs::path& file, bool built_in) {
  const auto stamp_now = [&]() -> std::optional<Stamp> {
    struct stat facts {};
    if (stat(file.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
    return Stamp(facts.st_ino, facts.st_size,
                 absl::ToUnixNanos(absl::TimeFromTimespec(facts.st_ctim)));
  };
  const std::optional<Stamp> stamp = stamp_now();
  if (!stamp) return Report(file, absl::FailedPreconditionError("it is not a file"));
  Seen& seen = seen_[file];
  if (seen.stamp == stamp) return;

  const auto [inode, size, changed] = *stamp;
  absl::SleepFor(
      std::min(kSettlingTime, absl::FromUnixNanos(changed) + kSettlingTime - absl::Now()));
  const absl::StatusOr<std::string> bytes = ReadWhole(file, size);
  if (stamp_now() != stamp) return;
  seen.stamp = *stamp;
  if (!bytes.ok()) return Report(file, bytes.status());

  const std::string digest = Sha256::Hex(Sha256::Of(*bytes));
  absl::Status outcome;
  if (seen.loaded_digest.empty()) {
    outcome = Load(file, *bytes, built_in);
    if (outcome.ok()) seen.loaded_digest = digest;
  } else if (digest != seen.loaded_digest) {
    outcome = absl::FailedPreconditionError(
        "it has changed since it was loaded; the server keeps what it loaded until it restarts");
  }
  Report(file, outcome);
}

absl::Status PluginFolders::Load(const fs::path& file, const std::string& bytes, bool built_in) {
  RETURN_IF_ERROR(CheckWhole(bytes));
  ASSIGN_OR_RETURN(const int copy, MakeCopy(file, bytes, !built_in, closing_));
  const fs::path library = PathOfCopy(copy);
  originals_.emplace_back(library, file);
  auto grown = std::make_shared<Registry>(*registry());
  if (const absl::Status added = grown->Add(library); !added.ok()) {
    const std::string own = absl::StrCat("cannot load ", library.string(), ": ");
    return {added.code(), absl::StrReplaceAll(absl::StripPrefix(added.message(), own), originals_)};
  }
  if (!built_in) LogInfo("loaded the plugin " + file.string());
  const std::lock_guard lock(mutex_);
  registry_ = std::move(grown);
  copies_.push_back(copy);
  return absl::OkStatus();
}

// A reason is logged once, however often the file changes.
void PluginFolders::Report(const fs::path& file, const absl::Status& outcome) {
  const std::lock_guard lock(mutex_);
  if (outcome.ok()) {
    refusals_.erase(file);
  } else if (std::exchange(refusals_[file], std::string(outcome.message())) != outcome.message()) {
    LogWarning(absl::StrCat("refused the plugin ", file.string(), ": ", outcome.message()));
  }
}

fs::path PathOfCopy(int descriptor) {
  return fs::canonical("/proc/self") / "fd" / absl::StrCat(descriptor);
}

// Only a crash or a hang fails the trial. The server meets any other error when it loads the file.
int TryPlugin(const char* file) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Registry registry;
  if (registry.Add(file).ok()) registry.Describe();
  return EXIT_SUCCESS;
}

}  // namespace maitre
