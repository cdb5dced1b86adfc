#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "clients/cli/grammar/command.h"

namespace maitre::cli {

void AddPingCommand(const Command& root) {
  struct Nothing {};
  const auto run = [](const Client& client, const Console& console, Nothing) {
    client.Ping();  // This one connects.
    const absl::Time start = absl::Now();
    client.Ping();
    const double milliseconds = absl::ToDoubleMilliseconds(absl::Now() - start);
    Write(console.json() ? "{}\n"
                         : absl::StrFormat("The server answered in %.2f ms.\n", milliseconds));
  };
  root.Add("ping", "Check that the server answers, and takes the token", root.Keep<Nothing>(), run);
}

}  // namespace maitre::cli
