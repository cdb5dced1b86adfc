#include "server/operations/capacity.h"

#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <string>

#include "server/operations/core_sharing.h"
#include "tests/storage/database_fixture.h"

namespace maitre {
namespace {

// The cores and bytes that are left of 64 and 1,000,000 on a machine with these files.
std::pair<int, int64_t> Within(const std::map<std::string, std::string>& files) {
  const storage::TemporaryFolder root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root.path() / name).parent_path());
    std::ofstream(root.path() / name) << text << "\n";
  }
  const Capacity capacity = Capacity{64, 1'000'000}.WithinControlGroups(root.path());
  return {capacity.cores, capacity.memory_bytes};
}

TEST(Capacity, IsTheMachinesWithoutLimits) {
  const std::pair<int, int64_t> whole = {64, 1'000'000};
  EXPECT_EQ(Within({}), whole);
  EXPECT_EQ(Within({{"proc/self/cgroup", "0::/"},
                    {"sys/fs/cgroup/memory.max", "max"},
                    {"sys/fs/cgroup/cpu.max", "max 100000"}}),
            whole);
}

TEST(Capacity, TakesTheTightestLimitAboveItsGroup) {
  EXPECT_EQ(Within({{"proc/self/cgroup", "0::/slice/unit"},
                    {"sys/fs/cgroup/slice/memory.max", "4000"},
                    {"sys/fs/cgroup/slice/unit/memory.max", "9000"},
                    {"sys/fs/cgroup/slice/unit/cpu.max", "150000 100000"},
                    {"sys/fs/cgroup/slice/other/memory.max", "1"}}),
            (std::pair<int, int64_t>(2, 4000)));
}

TEST(Capacity, ReadsVersionOneFromInsideAContainer) {
  EXPECT_EQ(Within({{"proc/self/cgroup", "4:memory:/docker/1\n2:cpu,cpuacct:/docker/1"},
                    {"sys/fs/cgroup/memory/memory.limit_in_bytes", "5000"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            (std::pair<int, int64_t>(3, 5000)));
}

TEST(CoresForWorker, AreThoseThatServingLeavesAndAtLeastAQuarter) {
  EXPECT_EQ(CoresForWorker(2, 0), 1);
  EXPECT_EQ(CoresForWorker(2, 0.4), 1);
  EXPECT_EQ(CoresForWorker(2, 2), 1);
  EXPECT_EQ(CoresForWorker(1, 1), 1);
  EXPECT_EQ(CoresForWorker(32, 0.4), 31);
  EXPECT_EQ(CoresForWorker(32, 5), 22);
  EXPECT_EQ(CoresForWorker(32, 30), 8);
}

}  // namespace
}  // namespace maitre
