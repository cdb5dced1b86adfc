#include "server/operations/progress_writer.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "server/operations/own_memory.h"

namespace maitre {
namespace {

constexpr std::chrono::milliseconds kPeriod(100);

}  // namespace

ProgressWriter::ProgressWriter(storage::Database& database, storage::Attempt attempt)
    : database_(database), attempt_(attempt), thread_([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          Flush();
          std::this_thread::sleep_for(kPeriod);
        }
      }) {}

Progress ProgressWriter::progress() {
  return Progress([this](absl::string_view stage, double fraction) {
    const std::lock_guard lock(mutex_);
    newest_.stage.assign(stage.data(), stage.size());
    newest_.fraction = std::clamp(fraction, newest_.fraction, 1.0);
    unwritten_ = true;
  });
}

void ProgressWriter::Flush() {
  const std::lock_guard flushing(flushing_);
  std::unique_lock lock(mutex_);
  if (!std::exchange(unwritten_, false)) return;
  storage::ProgressReport report = newest_;
  lock.unlock();
  report.peak_memory_bytes = PeakMemoryBytes();
  if (!absl::IsUnavailable(storage::Report(database_, attempt_, report))) return;
  lock.lock();
  unwritten_ = true;
}

}  // namespace maitre
