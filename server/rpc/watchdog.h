#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "storage/postgres/interruption.h"

namespace grpc {
class ServerContextBase;
}

namespace maitre {

// Knows the calls that hold a thread. It interrupts the SQL of those that nobody waits for, and
// ends those whose client has gone silent. Safe to call from many threads.
class Watchdog {
 public:
  // Even if its client would wait for ever.
  static constexpr absl::Duration kLongestUnaryCall = absl::Minutes(10);

  // What a call needs from its client before it can go on.
  enum class Wait { kNothing, kToReceive, kToSend };

  // Watches the call that this thread works on. It may run for `at_least` even if it is abandoned.
  class Watch {
   public:
    Watch(Watchdog& watchdog, grpc::ServerContextBase& context, absl::Duration at_least,
          absl::Duration at_most);
    ~Watch();

   private:
    Watchdog& watchdog_;
    const grpc::ServerContextBase& context_;
    const storage::Interruption interruption_;
  };

  // A call that waits for its client for `longest_silence` ends with DEADLINE_EXCEEDED.
  explicit Watchdog(absl::Duration longest_silence);

  // Does nothing for a call that is not watched.
  void NoteWait(const grpc::ServerContextBase& context, Wait wait);

  // The error that a call was ended with for its client's silence, or OK.
  absl::Status SilenceOf(const grpc::ServerContextBase& context);

  // Once this time has passed, no abandoned call is spared.
  void EndAllIn(absl::Duration time);

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    grpc::ServerContextBase* context;
    absl::Duration at_least;
    absl::Duration at_most;
    Clock::time_point start = Clock::now();
    Wait wait = Wait::kNothing;
    Clock::time_point waiting_since;
    absl::Status silence;
    std::stop_source stop;
  };

  std::stop_token Add(Entry entry);
  void Patrol(const std::stop_token& stop);
  void Inspect(Entry& entry, Clock::time_point now) const;

  const absl::Duration longest_silence_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::map<const grpc::ServerContextBase*, Entry> entries_;
  Clock::time_point end_ = Clock::time_point::max();
  bool asleep_ = false;
  std::jthread thread_;
};

}  // namespace maitre
