// ThreadSanitizer cannot see the locking inside a prebuilt Abseil, and would report every guarded
// access as a race. These definitions take the place of the library's in the sanitised test alone.
#include <array>
#include <cstdint>
#include <mutex>
#include <thread>

#include "absl/synchronization/mutex.h"

namespace {

// The code under test holds one mutex at a time, so two that share a slot cannot deadlock.
std::mutex& StandInFor(const absl::Mutex* mutex) {
  static std::array<std::mutex, 1021> slots;
  return slots[reinterpret_cast<uintptr_t>(mutex) % slots.size()];
}

}  // namespace

void absl::Mutex::Lock() { StandInFor(this).lock(); }
void absl::Mutex::Unlock() { StandInFor(this).unlock(); }

// A wait may end without a signal, so this one never sleeps.
void absl::CondVar::Wait(Mutex* mutex) ABSL_NO_THREAD_SAFETY_ANALYSIS {
  mutex->Unlock();
  std::this_thread::yield();
  mutex->Lock();
}
