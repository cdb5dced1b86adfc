#include "clients/cli/connection/retry.h"

#include <algorithm>
#include <random>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"

namespace maitre::cli {
namespace {

constexpr int kMostRetries = 5;
constexpr absl::Duration kFirstPause = absl::Milliseconds(50);

constexpr absl::string_view kRepeatable[] = {"Audit",     "BatchPredict", "Cancel", "Export",
                                             "Get",       "List",         "Ping",   "Predict",
                                             "Recommend", "Render",       "Watch"};

bool IsRepeatable(const google::protobuf::Descriptor& request_type) {
  return request_type.FindFieldByName("request_id") != nullptr ||
         std::ranges::any_of(kRepeatable, [&](absl::string_view verb) {
           return absl::StartsWith(request_type.name(), verb);
         });
}

}  // namespace

Retries::Retries(const google::protobuf::Descriptor& request_type)
    : resumable_(absl::StartsWith(request_type.name(), "Watch")),
      left_(IsRepeatable(request_type) ? kMostRetries : 0) {}

bool Retries::Wait() {
  if (left_ == 0) return false;
  absl::SleepFor(kFirstPause * (1 << (kMostRetries - left_--)));
  return true;
}

void Retries::NoteAnswer() { left_ = resumable_ ? kMostRetries : 0; }

std::string NewRequestId() {
  std::random_device random;
  return absl::StrFormat("%08x%08x%08x%08x", random(), random(), random(), random());
}

}  // namespace maitre::cli
