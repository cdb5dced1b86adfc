// maitre-server. It also starts itself again as a worker, and to try out a plugin.
#include <cstdlib>
#include <iostream>
#include <variant>

#include "server/operations/worker.h"
#include "server/options.h"
#include "server/plugin_folders.h"
#include "server/serve.h"

int main(int argc, char** argv) {
  if (argc > 1 && absl::string_view(argv[1]) == maitre::kWorkerFlag) {
    return maitre::RunWorker({argv + 2, argv + argc});
  }
  if (argc == 3 && absl::string_view(argv[1]) == maitre::kTryPluginFlag) {
    return maitre::TryPlugin(argv[2]);
  }
  const std::variant<maitre::Options, int> parsed = maitre::ParseOptions(argc, argv);
  if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;
  const auto& options = std::get<maitre::Options>(parsed);
  const absl::Status status =
      options.backups.asked() ? maitre::BackUpOrRestore(options) : maitre::Serve(options);
  if (status.ok()) return EXIT_SUCCESS;
  std::cerr << "maitre-server: " << status.message() << "\n";
  return EXIT_FAILURE;
}
