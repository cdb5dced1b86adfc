#include "server/operations/own_memory.h"

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

#include "server/operations/capacity.h"

namespace maitre {
namespace {

// A thread fills about 50 MB of fresh pages in this time.
constexpr std::chrono::milliseconds kCheckPeriod(25);

}  // namespace

// This does not use getrusage, which would count the server's memory from before the exec.
int64_t PeakMemoryBytes() {
  std::ifstream status("/proc/self/status");
  for (std::string name; status >> name;) {
    if (int64_t kilobytes = 0; name == "VmHWM:" && status >> kilobytes) return kilobytes * 1024;
    status.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return 0;
}

void LimitMemory(int64_t bytes, int exit_code) {
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  // RLIMIT_DATA also counts what is reserved and never touched: stacks, and over 100 MB for each
  // thread that calls BLAS. So it only refuses what the whole machine could not hold.
  rlimit data{};
  getrlimit(RLIMIT_DATA, &data);
  data.rlim_cur = std::min<rlim_t>(data.rlim_cur, bytes + Capacity::OfMachine().memory_bytes);
  setrlimit(RLIMIT_DATA, &data);
  std::thread([=] {
    while (PeakMemoryBytes() <= bytes) std::this_thread::sleep_for(kCheckPeriod);
    std::_Exit(exit_code);
  }).detach();
}

}  // namespace maitre
