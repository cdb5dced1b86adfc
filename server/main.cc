// maitre-server. It also starts itself again as a worker, and to try out a plugin.
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <variant>

#include "server/operations/worker.h"
#include "server/options.h"
#include "server/plugin_folders.h"
#include "server/serve.h"
#include "storage/admin/backup.h"

namespace maitre {
namespace {

absl::Status Run(const Options& options) {
  std::signal(SIGCHLD, SIG_DFL);  // If it came to us ignored, children would leave no exit status.
  if (!options.backup_file.empty())
    return storage::BackUp(options.database_url, options.data_dir, options.backup_file);
  if (!options.restore_file.empty())
    return storage::Restore(options.database_url, options.data_dir, options.restore_file);
  return Serve(options);
}

}  // namespace
}  // namespace maitre

int main(int argc, char** argv) {
  if (argc > 1 && absl::string_view(argv[1]) == maitre::kWorkerFlag) {
    return maitre::RunWorker({argv + 2, argv + argc});
  }
  if (argc == 3 && absl::string_view(argv[1]) == maitre::kTryPluginFlag) {
    return maitre::TryPlugin(argv[2]);
  }
  const std::variant<maitre::Options, int> parsed = maitre::ParseOptions(argc, argv);
  if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;
  const absl::Status status = maitre::Run(std::get<maitre::Options>(parsed));
  if (status.ok()) return EXIT_SUCCESS;
  std::cerr << "maitre-server: " << status.message() << "\n";
  return EXIT_FAILURE;
}
