#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "server/monitoring/metrics.h"

namespace maitre {

inline constexpr char kRequestIdHeader[] = "x-request-id";

// Returns the id that a caller offers if it is safe in a log and a header, and otherwise a new one.
std::string RequestId(absl::string_view offered);

// What is known of a call when it begins.
struct CallStart {
  std::string request_id;
  std::string caller;  // The name of its token, if any.
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
};

// Counts, times and logs the calls of one method. Safe to call from many threads.
class MethodLog {
 public:
  // `method` is "/PACKAGE.SERVICE/METHOD".
  MethodLog(Metrics& metrics, absl::string_view method, bool log_all);

  // `peer` is asked only if the call is logged.
  void Record(const CallStart& call, const absl::Status& status,
              absl::FunctionRef<std::string()> peer);

 private:
  static constexpr int kCodes = 17;

  prometheus::Counter& CounterOf(absl::StatusCode code);
  // Whether another failure may be logged this second.
  bool MayLogFailure();

  const std::string name_;
  const bool log_all_;
  const bool log_successes_;
  prometheus::Family<prometheus::Counter>& calls_;
  std::array<std::atomic<prometheus::Counter*>, kCodes> counters_{};
  prometheus::Histogram& seconds_;

  std::atomic<int64_t> second_ = 0;
  std::atomic<int64_t> failures_this_second_ = 0;
  std::atomic<int64_t> unlogged_ = 0;
};

// The log of each method. Safe to call from many threads.
class CallLog {
 public:
  // By default it logs failures, and the successes of calls that change or export something.
  CallLog(Metrics& metrics, bool log_all) : metrics_(metrics), log_all_(log_all) {}

  // Pass only the name of a method that exists, as each gets metrics of its own.
  MethodLog& Of(const std::string& method);

 private:
  Metrics& metrics_;
  const bool log_all_;
  std::mutex mutex_;
  std::map<std::string, MethodLog> methods_;
};

}  // namespace maitre
