#pragma once

#include <malloc.h>

#include <functional>
#include <future>
#include <utility>

namespace maitre {

// Runs `release`, which frees memory, on another thread, and then returns the free heap to the
// system. One stage of training frees many small pieces that the next stage cannot reuse for its
// large matrices, so without this their peaks would add up. The future's destructor waits for it.
[[nodiscard]] inline std::future<void> FreeInBackground(std::function<void()> release) {
  return std::async(std::launch::async, [release = std::move(release)] {
    release();
    malloc_trim(0);
  });
}

}  // namespace maitre
