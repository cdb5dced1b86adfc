#pragma once

#include <malloc.h>

#include <mutex>

namespace maitre {

// While one exists, glibc gives freed memory back to the system at once. Left alone it keeps up to
// 64 MB at the end of each thread's arena, out of malloc_trim's reach: right for requests, which
// reuse it, and a leak after a load.
class TightHeap {
 public:
  TightHeap() { Count(1); }
  TightHeap(const TightHeap&) = delete;
  TightHeap& operator=(const TightHeap&) = delete;
  ~TightHeap() { Count(-1); }

 private:
  static void Count(int change) {
    // The allocator's settings belong to the whole process.
    static std::mutex mutex;
    static int count = 0;
    const std::lock_guard lock(mutex);
    count += change;
    // The loose values are those that glibc reaches by itself.
    mallopt(M_MMAP_THRESHOLD, count > 0 ? 1 << 20 : 32 << 20);
    mallopt(M_TRIM_THRESHOLD, count > 0 ? 128 << 10 : 64 << 20);
  }
};

}  // namespace maitre
