#include "server/operations/core_sharing.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <filesystem>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/records/steady_time.h"
#include "server/operations/capacity.h"

namespace maitre {
namespace {

// Cores stay free for this long after a prediction, as the next one is likely to follow.
constexpr absl::Duration kRecent = absl::Seconds(1);
// The cores to leave free for each that the server keeps busy. The rest are for bursts, and for the
// clients and PostgreSQL that work with it.
constexpr double kHeadroom = 2;
// A worker keeps at least one core in this many.
constexpr int kKeptOneIn = 4;
// After a burst, its load counts for half as much each time that this has passed.
constexpr absl::Duration kHalfLife = absl::Milliseconds(250);
// Longer than Linux's default, which is at most 3 ms.
constexpr absl::Duration kSlice = absl::Milliseconds(10);

// The kernel's struct sched_attr, which glibc declares only from version 2.41.
struct SchedulingAttributes {
  uint32_t size = sizeof(SchedulingAttributes);
  uint32_t policy = 0;
  uint64_t flags = 0;
  int32_t niceness = 0;
  uint32_t priority = 0;
  uint64_t slice_nanoseconds = 0;
  uint64_t deadline = 0;
  uint64_t period = 0;
};

// Lets a process run on the last `count` of the cores that this one may use. Linux keeps the
// setting for each thread. Every worker gets the same cores, so the first ones stay free.
void RunOnLast(int count, pid_t process) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  for (int core = 0; CPU_COUNT(&allowed) > count; ++core) CPU_CLR(core, &allowed);
  std::error_code ended;
  for (std::filesystem::directory_iterator entry(absl::StrCat("/proc/", process, "/task"), ended);
       !ended && entry != end(entry); entry.increment(ended)) {
    if (pid_t thread = 0; absl::SimpleAtoi(entry->path().filename().string(), &thread))
      sched_setaffinity(thread, sizeof allowed, &allowed);
  }
}

absl::Duration OwnProcessorTime() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return absl::DurationFromTimespec(time);
}

}  // namespace

int CoresForWorker(int cores, double server_load) {
  const int for_serving = std::max(1, static_cast<int>(std::ceil(kHeadroom * server_load)));
  return std::max(cores - for_serving, (cores + kKeptOneIn - 1) / kKeptOneIn);
}

// A container's quota may be less than the cores that it can run on. The worker must then leave a
// part of the quota, or the kernel would hold up the server too.
WorkerCores::WorkerCores(const Traffic& traffic)
    : traffic_(traffic),
      cores_(Capacity::OfMachine().WithinControlGroups().cores),
      measured_at_(SteadyNow()),
      processor_time_(OwnProcessorTime()) {}

void WorkerCores::Adjust(pid_t worker) {
  MeasureLoad();
  const bool serving = traffic_.SinceLastCall() < kRecent;
  ever_confined_ |= serving;
  // The choice is made again each time, because TBB gives a new thread the cores that the process
  // had when it began.
  if (ever_confined_) RunOnLast(serving ? CoresForWorker(cores_, load_) : CPU_SETSIZE, worker);
}

void WorkerCores::MeasureLoad() {
  const absl::Duration passed = SteadyNow() - measured_at_;
  if (passed < kPeriod) return;
  measured_at_ += passed;
  const absl::Duration before = std::exchange(processor_time_, OwnProcessorTime());
  load_ = std::max(absl::FDivDuration(processor_time_ - before, passed),
                   load_ * std::exp2(-absl::FDivDuration(passed, kHalfLife)));
}

void AskForLongTimeSlices() {
  SchedulingAttributes attributes;
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  if (attributes.policy == SCHED_OTHER) attributes.policy = SCHED_BATCH;
  attributes.slice_nanoseconds = absl::ToInt64Nanoseconds(kSlice);
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace maitre
