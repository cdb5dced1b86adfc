#include <chrono>

#include "absl/strings/str_format.h"
#include "clients/cli/grammar/command.h"

namespace maitre::cli {

void AddPingCommand(const Command& root) {
  struct Nothing {};
  const auto run = [](const Client& client, const Console& console, Nothing) {
    client.Ping();  // This one connects.
    const auto start = std::chrono::steady_clock::now();
    client.Ping();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    Write(console.json() ? "{}\n"
                         : absl::StrFormat("The server answered in %.2f ms.\n", time.count()));
  };
  root.Add("ping", "Check that the server answers, and takes the token", root.Keep<Nothing>(), run);
}

}  // namespace maitre::cli
