#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <stop_token>
#include <thread>

#include "absl/time/time.h"
#include "storage/interruption.h"

namespace grpc {
class ServerContextBase;
}

namespace maitre {

// Knows the calls that hold a thread, and interrupts the SQL of those that nobody waits for.
class Watchdog {
  struct Entry {
    const grpc::ServerContextBase* context;
    absl::Time spared_until;
    absl::Time ended_at;
    std::stop_source stop;
  };

 public:
  // Even if its client would wait for ever.
  static constexpr absl::Duration kLongestUnaryCall = absl::Minutes(10);

  // Watches the call that this thread works on. It may run for `at_least` even if it is abandoned.
  class Watch {
   public:
    Watch(Watchdog& watchdog, const grpc::ServerContextBase& context, absl::Duration at_least,
          absl::Duration at_most);
    ~Watch();

   private:
    Watchdog& watchdog_;
    const std::list<Entry>::iterator entry_;
    const storage::Interruption interruption_;
  };

  Watchdog();

  // From this time on no call is spared.
  void EndAllAt(absl::Time time);

 private:
  std::list<Entry>::iterator Add(Entry entry);
  void Patrol(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::list<Entry> entries_;
  absl::Time end_ = absl::InfiniteFuture();
  bool asleep_ = false;
  std::jthread thread_;
};

}  // namespace maitre
