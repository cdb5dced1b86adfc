#include "server/operations/capacity.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"

namespace maitre {
namespace {

namespace fs = std::filesystem;

// A group with no limit has "max", a negative number or a huge one in these files.
void ApplyLimits(const fs::path& group, Capacity& capacity) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (int64_t bytes = 0; std::ifstream(group / name) >> bytes) {
      capacity.memory_bytes = std::min(capacity.memory_bytes, bytes);
    }
  }
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) {
    capacity.cores = std::min<int64_t>(capacity.cores, (quota + period - 1) / period);
  }
}

}  // namespace

Capacity Capacity::OfMachine() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return {known ? CPU_COUNT(&allowed) : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)),
          sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)};
}

Capacity Capacity::WithinControlGroups(const fs::path& root) const {
  Capacity capacity = *this;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    // ID:CONTROLLERS:PATH, where version 2 names no controllers.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() < 3) continue;
    fs::path group = root / "sys/fs/cgroup" / fields[1];
    ApplyLimits(group, capacity);
    for (const fs::path& part : fs::path(fields[2]).relative_path()) {
      ApplyLimits(group /= part, capacity);
    }
  }
  return capacity;
}

}  // namespace maitre
