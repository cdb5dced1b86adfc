#include <chrono>

#include "absl/strings/str_format.h"
#include "clients/cli/grammar/command.h"

namespace maitre::cli {

void AddPingCommand(const Command& root) {
  const auto run = [](const Client& client, const Console& console, const auto& request) {
    client.Call<v1::PingResponse>(request);  // Connects, so that only the second call is timed.
    const auto start = std::chrono::steady_clock::now();
    client.Call<v1::PingResponse>(request);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    Write(console.json() ? "{}\n"
                         : absl::StrFormat("The server answered in %.2f ms.\n", time.count()));
  };
  root.Add("ping", "Check that the server answers and accepts the token",
           root.NewOptions<v1::PingRequest>(), run);
}

}  // namespace maitre::cli
