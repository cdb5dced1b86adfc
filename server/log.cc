#include "server/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace maitre {
namespace {

void Log(spdlog::level::level_enum level, absl::string_view message) {
  static spdlog::logger logger("maitre", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger.log(level, spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace

void LogInfo(absl::string_view message) { Log(spdlog::level::info, message); }

void LogWarning(absl::string_view message) { Log(spdlog::level::warn, message); }

}  // namespace maitre
