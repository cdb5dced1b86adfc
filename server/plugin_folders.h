#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/registry.h"

namespace maitre {

// The plugins of a running server, which grow as files appear in its folders and are never
// unloaded. Safe to call from many threads.
//
// A file is loaded from a copy in memory, so that nothing done to it afterwards can reach the
// server or its workers. A child process must first survive loading that copy, unless the file is
// in the built-in folder at the start: those are part of the installation, and a trial would slow
// start-up.
class PluginFolders {
 public:
  // Loads what is there, and from then on scans every second, on a thread of its own. The first
  // folder is the built-in one. A file that is refused is logged, and is no error.
  static absl::StatusOr<std::unique_ptr<PluginFolders>> Open(
      const std::vector<std::filesystem::path>& folders);

  // Tries the files that are new, or have changed since they were refused. Returns registry().
  std::shared_ptr<const Registry> Scan();

  // Returns the same pointer until another plugin is loaded.
  std::shared_ptr<const Registry> registry() const;

  // The descriptors of the loaded plugins' copies, for a child process to inherit and load.
  std::vector<int> copies() const;

  // The files that were not loaded, each with the reason.
  std::map<std::filesystem::path, std::string> refusals() const;

 private:
  // A file's inode, size, and time of last change in nanoseconds.
  using Stamp = std::tuple<uint64_t, int64_t, int64_t>;
  struct Seen {
    Stamp stamp;
    std::string loaded_digest;  // Empty until it is loaded.
  };

  explicit PluginFolders(std::vector<std::filesystem::path> folders)
      : folders_(std::move(folders)) {}

  void Examine(const std::filesystem::path& file, bool built_in);
  absl::Status Load(const std::filesystem::path& file, const std::string& bytes, bool built_in);
  void Report(const std::filesystem::path& file, const absl::Status& outcome);

  const std::vector<std::filesystem::path> folders_;

  std::mutex scanning_;
  std::map<std::filesystem::path, Seen> seen_;
  std::vector<std::pair<std::string, std::string>> originals_;  // Each copy's path, and its file's.

  mutable std::mutex mutex_;
  std::shared_ptr<const Registry> registry_ = std::make_shared<Registry>();
  std::vector<int> copies_;
  std::map<std::filesystem::path, std::string> refusals_;

  std::stop_token closing_;  // Stops the watcher, and any trial in progress.
  std::jthread watcher_;
};

// The path from which to load a copy that this process has open.
std::filesystem::path PathOfCopy(int descriptor);

// The server starts itself with this flag to try a plugin, and that child runs only TryPlugin.
inline constexpr char kTryPluginFlag[] = "--try-plugin";
int TryPlugin(const char* file);

}  // namespace maitre
