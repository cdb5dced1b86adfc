#include "server/operations/worker_options.h"

#include <CLI/CLI.hpp>
#include <string>

namespace maitre {
namespace {

constexpr int kMostWorkers = 64;
constexpr int kMostThreads = 1024;
// Below this a size has probably lost its unit.
constexpr int64_t kLeastMemory = 32 << 20;

}  // namespace

void AddWorkerFlags(CLI::App& app, WorkerOptions& options) {
  const std::string group = "Training and evaluation";
  app.add_option("--workers", options.count, "Operations to run at once; 0 only serves")
      ->option_text("N=1")
      ->check(CLI::Range(0, kMostWorkers))
      ->group(group);
  app.add_option("--worker-threads", options.threads, "Threads of each (default: every core)")
      ->option_text("N")
      ->check(CLI::Range(1, kMostThreads))
      ->group(group);
  app.add_option("--worker-memory", options.memory_bytes,
                 "Memory of each, such as 8G (default: 3/4 of the machine's, shared out)")
      ->option_text("SIZE")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false))
      ->check([](const std::string& bytes) {
        const bool fits = std::stoull(bytes) >= kLeastMemory && std::stoull(bytes) <= INT64_MAX;
        return fits ? "" : "give a size of at least 32M, such as 8G";
      })
      ->group(group);
  const auto set_silence = [&options](const std::string& text) {
    if (!absl::ParseDuration(text, &options.longest_silence) ||
        options.longest_silence < absl::Seconds(1)) {
      throw CLI::ValidationError("--worker-timeout", "give a time of at least 1s, such as 30m");
    }
  };
  app.add_option_function<std::string>("--worker-timeout", set_silence,
                                       "Fail one that makes no progress for this long")
      ->option_text("TIME=1h")
      ->group(group);
}

}  // namespace maitre
