#pragma once

#include <cstdint>
#include <filesystem>

namespace maitre {

// What a process may use of its machine.
struct Capacity {
  // The cores that this process may run on, and all physical memory.
  static Capacity OfMachine();

  // The same, cut to the limits of this process's control groups (version 1 or 2) and of those
  // above them, as in a container or a systemd unit. `root` holds proc/ and sys/.
  Capacity WithinControlGroups(const std::filesystem::path& root = "/") const;

  int cores = 0;
  int64_t memory_bytes = 0;
};

}  // namespace maitre
