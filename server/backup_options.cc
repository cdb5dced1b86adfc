#include "server/backup_options.h"

#include <CLI/CLI.hpp>
#include <csignal>

#include "server/options.h"
#include "storage/admin/backup.h"

namespace maitre {

void AddBackupFlags(CLI::App& app, BackupOptions& options) {
  const auto add = [&](const char* name, std::string& file, const char* help) {
    return app.add_option(name, file, help)
        ->option_text("FILE|-")
        ->check([](const std::string& text) { return text.empty() ? "name a file, or -" : ""; })
        ->group("Backups");
  };
  CLI::Option* backup =
      add("--backup", options.backup_file, "Save the database and exit; a server may be running");
  add("--restore", options.restore_file, "Fill a new data folder or database from one, and exit")
      ->excludes(backup);
}

absl::Status BackUpOrRestore(const Options& options) {
  std::signal(SIGCHLD, SIG_DFL);  // If it came to us ignored, a failed dump would look whole.
  const auto& [backup, restore] = options.backups;
  if (const std::optional<std::string>& url = options.database_url) {
    return backup.empty() ? storage::RestoreDatabase(*url, restore)
                          : storage::BackUpDatabase(*url, backup);
  }
  return backup.empty() ? storage::RestoreFolder(options.data_dir, restore)
                        : storage::BackUpFolder(options.data_dir, backup);
}

}  // namespace maitre
