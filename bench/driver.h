// What the benchmarks' programs share, `main` included. They reach components as the server does,
// through the plugin ABI.
#pragma once

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/block.h"
#include "engine/pipeline/registry.h"
#include "engine/records/snapshot.h"

namespace maitre {

// Each program defines this. It is given the built-in plugins, and the words after its own name.
absl::Status RunDriver(const Registry& registry, absl::Span<const std::string> words);

// The files of a folder, as an import would read them.
absl::StatusOr<Snapshot> ReadFolder(const std::filesystem::path& folder);

// Arrays as raw bytes, which numpy reads and writes too. These throw if a file fails.
template <typename T>
void WriteArray(const std::string& path, const std::vector<T>& array) {
  std::ofstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.write(reinterpret_cast<const char*>(array.data()), array.size() * sizeof(T));
}

template <typename T>
std::vector<T> ReadArray(const std::string& path) {
  std::vector<T> array(std::filesystem::file_size(path) / sizeof(T));
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.read(reinterpret_cast<char*>(array.data()), array.size() * sizeof(T));
  return array;
}

// A sparse block as STEM.starts, STEM.indices and STEM.values: uint64, uint32 and float32.
void WriteBlock(const std::string& stem, const Block& block);
Block ReadBlock(const std::string& stem, uint32_t columns);

// Wall time since it was made.
class Stopwatch {
 public:
  double Seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

}  // namespace maitre
