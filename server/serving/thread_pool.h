#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace maitre {

// A fixed number of threads for work that blocks, behind a queue of bounded length. Destroying it
// finishes what is queued.
class ThreadPool {
 public:
  ThreadPool(size_t threads, size_t longest_queue);

  // Never blocks. If the queue is full, it drops the task and returns false.
  bool TrySubmit(std::function<void()> task);

 private:
  void Work(const std::stop_token& stop);

  const size_t longest_queue_;
  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::deque<std::function<void()>> queue_;
  std::vector<std::jthread> threads_;
};

}  // namespace maitre
