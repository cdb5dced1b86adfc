#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "absl/status/status.h"
#include "api/address.h"

namespace maitre {

// One connection to the gRPC port. gRPC owns its socket, and does not say when it closes it. So the
// socket is known by its inode too, since its descriptor may be reused. Safe to call from many
// threads.
class GrpcConnection {
 public:
  // `trusted` says that the client is known to be allowed in before it has made a call.
  GrpcConnection(int socket, absl::Status admission, bool trusted);

  // The error that every call on this connection gets, or OK.
  const absl::Status& admission() const { return admission_; }

  // Records that a call on it was let in, which makes it trusted.
  void NoteCall();

  // Between these two, a call is running, so the connection is not closed to make room for another.
  void BeginCall() { ++running_calls_; }
  void EndCall() {
    last_use_ = Clock::now();
    --running_calls_;
  }

 private:
  friend class GrpcConnections;
  using Clock = std::chrono::steady_clock;

  bool IsOpen() const;
  // Shuts the socket down, which makes gRPC close it.
  void Break();

  const int socket_;
  const ino_t inode_;
  const absl::Status admission_;
  std::atomic<bool> trusted_;
  std::atomic<bool> used_ = false;
  std::atomic<bool> broken_ = false;
  std::atomic<int> running_calls_ = 0;
  std::atomic<Clock::time_point> last_use_ = Clock::now();

  // The bytes that an untrusted connection has sent, and an estimate of the memory that gRPC holds
  // for them. Only the thread that runs Patrol uses these.
  int64_t received_bytes_ = 0;
  int64_t held_bytes_ = 0;
};

// The connections of the gRPC port. It bounds their number, and the memory that untrusted ones
// hold: gRPC buffers a whole request before the server can see its token. Safe to call from many
// threads.
class GrpcConnections {
 public:
  static constexpr int64_t kMostUntrustedBytes = 64 << 20;

  explicit GrpcConnections(int most);

  // Call it before gRPC gets the socket. At the limit it closes an idle connection, and returns
  // false if there is none.
  bool Add(const Address& client, std::shared_ptr<GrpcConnection> connection);

  // `peer` is from ServerContext::peer(). Null if that is no connection to the port.
  std::shared_ptr<GrpcConnection> Find(const std::string& peer) const;

  // How many are open.
  int Count() const;

 private:
  using List = std::vector<std::shared_ptr<GrpcConnection>>;

  List All() const;
  void ForgetClosed();
  bool MakeRoom();
  void Patrol(const std::stop_token& stop);
  // Estimates the memory of each connection, given the process's growth since the last estimate.
  static void EstimateMemory(const List& untrusted, int64_t growth_bytes);
  static int64_t HeldBy(const List& connections);
  // Closes those that hold the most until the rest fit.
  void CloseLargest(List untrusted);

  const size_t most_;
  mutable std::mutex mutex_;
  // Includes connections that have closed since the last ForgetClosed.
  std::unordered_map<std::string, std::shared_ptr<GrpcConnection>> by_peer_;
  List new_untrusted_;
  std::condition_variable_any untrusted_added_;
  // Whether untrusted connections, closing ones included, hold far more than they may.
  bool overrun_ = false;
  std::condition_variable overrun_ended_;
  GrpcConnection::Clock::time_point next_warning_;
  std::jthread patrol_;
};

}  // namespace maitre
