#include "server/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "api/json_string.h"

namespace maitre {
namespace {

spdlog::logger NewLogger() {
  spdlog::logger logger("maitre", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger.set_pattern("time=%Y-%m-%dT%H:%M:%S.%eZ level=%l %v", spdlog::pattern_time_type::utc);
  return logger;
}

// No value can end its line, or pass for another field.
std::string LogValue(absl::string_view value) {
  const auto plain = [](char c) {
    return absl::ascii_isgraph(c) && c != '"' && c != '=' && c != '\\';
  };
  return std::ranges::all_of(value, plain) ? std::string(value) : JsonString(value);
}

void Log(spdlog::level::level_enum level, absl::string_view message,
         absl::Span<const LogField> fields) {
  static spdlog::logger logger = NewLogger();
  std::string line = "msg=" + LogValue(message);
  for (const auto& [name, value] : fields) {
    if (!value.empty()) absl::StrAppend(&line, " ", name, "=", LogValue(value));
  }
  logger.log(level, spdlog::string_view_t(line.data(), line.size()));
}

}  // namespace

void LogInfo(absl::string_view message, absl::Span<const LogField> fields) {
  Log(spdlog::level::info, message, fields);
}

void LogWarning(absl::string_view message, absl::Span<const LogField> fields) {
  Log(spdlog::level::warn, message, fields);
}

}  // namespace maitre
