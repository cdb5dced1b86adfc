#include "server/monitoring/call_log.h"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>

#include <algorithm>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "server/access/roles.h"
#include "server/log.h"

namespace maitre {
namespace {

constexpr size_t kLongestRequestId = 128;
// The limit for each method. Anybody can cause failures, and must not be able to fill a disk so.
constexpr int kMostFailuresLoggedASecond = 10;

prometheus::Histogram& LatencyOf(Metrics& metrics, const std::string& method) {
  return prometheus::BuildHistogram()
      .Name("maitre_call_duration_seconds")
      .Help("Time from a call's arrival at its handler to its status.")
      .Register(metrics.registry())
      .Add({{"method", method}}, prometheus::Histogram::BucketBoundaries{
                                     5e-5, 1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025,
                                     0.05, 0.1, 0.25, 0.5, 1, 5, 30, 300});
}

// Predictions, and the reads that a dashboard or a waiting client repeats.
bool IsRoutine(absl::string_view method) {
  const auto begins = [&](absl::string_view verb) { return absl::StrContains(method, verb); };
  return RoleNeededFor(method) == Role::kPredict || begins("/Get") || begins("/List") ||
         begins("/Watch");
}

// Only the messages of the server's own faults are logged. Others may quote a request's reviews.
bool IsOwnFault(const absl::Status& status) {
  return absl::IsInternal(status) || absl::IsDataLoss(status);
}

}  // namespace

std::string RequestId(absl::string_view offered) {
  const auto fit = [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("-_.:", c); };
  if (!offered.empty() && offered.size() <= kLongestRequestId &&
      std::ranges::all_of(offered, fit)) {
    return std::string(offered);
  }
  static std::atomic<uint64_t> next = [] {
    std::random_device random;
    return std::uniform_int_distribution<uint64_t>()(random);
  }();
  // An odd factor maps each number to a different one, and makes neighbours easy to tell apart.
  constexpr uint64_t kScramble = 0x9E3779B97F4A7C15;
  return absl::StrCat(absl::Hex(next++ * kScramble, absl::kZeroPad16));
}

MethodLog::MethodLog(Metrics& metrics, absl::string_view method, bool log_all)
    : name_(method.substr(method.rfind('/') + 1)),
      log_all_(log_all),
      log_successes_(log_all || !IsRoutine(method)),
      calls_(prometheus::BuildCounter()
                 .Name("maitre_calls_total")
                 .Help("Finished calls, by gRPC or HTTP.")
                 .Register(metrics.registry())),
      seconds_(LatencyOf(metrics, name_)) {
  CounterOf(absl::StatusCode::kOk);  // A rate needs a zero to start from.
}

prometheus::Counter& MethodLog::CounterOf(absl::StatusCode code) {
  std::atomic<prometheus::Counter*>& counter = counters_.at(static_cast<size_t>(code));
  if (!counter) {
    counter = &calls_.Add({{"method", name_}, {"code", absl::StatusCodeToString(code)}});
  }
  return *counter;
}

bool MethodLog::MayLogFailure() {
  const int64_t now = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::seconds(1);
  if (second_.exchange(now) != now) failures_this_second_ = 0;
  if (log_all_ || ++failures_this_second_ <= kMostFailuresLoggedASecond) return true;
  ++unlogged_;
  return false;
}

void MethodLog::Record(const CallStart& call, const absl::Status& status,
                       absl::FunctionRef<std::string()> peer) {
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - call.time;
  CounterOf(status.code()).Increment();
  seconds_.Observe(time.count());
  if (status.ok() ? !log_successes_ : !MayLogFailure()) return;
  const int64_t unlogged = unlogged_.exchange(0);
  (status.ok() ? LogInfo : LogWarning)(
      "call", {{"method", name_},
               {"code", absl::StatusCodeToString(status.code())},
               {"ms", absl::StrFormat("%.2f", 1000 * time.count())},
               {"request_id", call.request_id},
               {"caller", call.caller},
               {"peer", peer()},
               {"error", IsOwnFault(status) ? std::string(status.message()) : ""},
               {"unlogged", unlogged > 0 ? absl::StrCat(unlogged) : ""}});
}

MethodLog& CallLog::Of(const std::string& method) {
  const std::lock_guard lock(mutex_);
  return methods_.try_emplace(method, metrics_, method, log_all_).first->second;
}

}  // namespace maitre
