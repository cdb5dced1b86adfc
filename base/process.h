// Child processes and the files that they are handed.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace maitre {

// An open file or folder. A child inherits it only through Command::descriptors.
class Descriptor {
 public:
  // `flags` are those of open(2). A new file is private to its owner.
  static absl::StatusOr<Descriptor> Open(const std::filesystem::path& path, int flags);

  // Another descriptor for the same open file.
  static absl::StatusOr<Descriptor> Copy(int number);

  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor();

  // Takes an exclusive lock, which lasts until every process has closed the descriptor. Returns
  // false if another process still holds the lock after `timeout`.
  bool Lock(absl::Duration timeout) const;

  int number() const { return number_; }

 private:
  explicit Descriptor(int number) : number_(number) {}

  int number_;
};

struct Command {
  // The program, found on PATH, and its arguments. No shell reads them.
  std::vector<std::string> arguments;
  // NAME=VALUE entries to add to this process's environment, or to replace in it.
  std::vector<std::string> environment;
  // The child's working folder, if not this process's.
  std::filesystem::path folder;
  // Pairs of a descriptor here and the number that it has in the child, applied in order. Its
  // standard input is empty unless one is given.
  std::vector<std::pair<int, int>> descriptors;
};

// A spawned program, in its own process group so that a terminal's Ctrl-C reaches only its parent.
// Destroying it kills the group.
class Process {
 public:
  struct Exit {
    bool ok() const { return code == 0 && signal == 0; }
    // Such as "exit code 1" or "signal 11 (Segmentation fault)".
    std::string ToString() const;

    int code = 0;
    int signal = 0;
  };

  static absl::StatusOr<Process> Spawn(Command command);

  Process(Process&& other) noexcept : id_(std::exchange(other.id_, 0)), exit_(other.exit_) {}
  ~Process();

  // Zero once Wait has seen it end.
  pid_t id() const { return id_; }

  // Does nothing once the process has ended.
  void Signal(int signal);

  // Whether it has been stopped by a signal such as SIGSTOP.
  bool paused() const;

  // How it ended, or nothing if it is still running after `timeout`.
  std::optional<Exit> Wait(absl::Duration timeout);

 private:
  explicit Process(pid_t id) : id_(id) {}

  pid_t id_;  // Zero once there is nothing to wait for.
  Exit exit_;
};

}  // namespace maitre
