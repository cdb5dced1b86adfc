#pragma once

#include <malloc.h>

#include <mutex>

namespace maitre {

// While a TightHeap exists, glibc returns freed memory to the system at once. Otherwise it keeps up
// to 64 MB in each thread's arena, which malloc_trim cannot release. Requests reuse that memory,
// but after loading or freeing a model it is wasted.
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
