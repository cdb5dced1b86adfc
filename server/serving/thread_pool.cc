#include "server/serving/thread_pool.h"

#include <utility>

namespace maitre {

ThreadPool::ThreadPool(size_t threads, size_t longest_queue) : longest_queue_(longest_queue) {
  while (threads_.size() < threads) {
    threads_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
  }
}

bool ThreadPool::TrySubmit(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    if (queue_.size() >= longest_queue_) return false;
    queue_.push_back(std::move(task));
  }
  submitted_.notify_one();
  return true;
}

void ThreadPool::Work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (submitted_.wait(lock, stop, [this] { return !queue_.empty(); })) {
    const std::function<void()> task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace maitre
