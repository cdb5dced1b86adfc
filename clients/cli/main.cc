// maitre: the command-line client of a Maitre server.
#include <cstdlib>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "clients/cli/arguments.h"
#include "clients/cli/failure.h"

namespace maitre::cli {
namespace {

ExitCode Run(const std::vector<std::string>& words) try {
  if (const std::optional<Invocation> invocation = ParseArguments(words)) {
    invocation->command(Client(invocation->route), Console(invocation->json));
  }
  if (!std::cout.flush()) throw Failure(ExitCode::kFailed, "could not write all of the output");
  return ExitCode::kSuccess;
} catch (const Failure& failure) {
  Note(absl::StrCat("maitre: ", failure.what()));
  return failure.code();
}

}  // namespace
}  // namespace maitre::cli

int main(int argc, char** argv) {
  setenv("GRPC_VERBOSITY", "NONE", /*overwrite=*/0);  // Failures have messages of their own.
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);  // One thread reads requests while another prints answers.
  return static_cast<int>(maitre::cli::Run({argv + 1, argv + argc}));
}
