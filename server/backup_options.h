// The flags with which maitre-server makes or restores a backup, in place of serving.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace CLI {
class App;
}

namespace maitre {

struct Options;

// At most one file is named.
struct BackupOptions {
  bool asked() const { return !backup_file.empty() || !restore_file.empty(); }

  std::string backup_file;
  std::string restore_file;
};

// `options` must outlive the parsing.
void AddBackupFlags(CLI::App& app, BackupOptions& options);

absl::Status BackUpOrRestore(const Options& options);

}  // namespace maitre
