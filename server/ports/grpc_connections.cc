#include "server/ports/grpc_connections.h"

#include <fcntl.h>
#include <linux/tcp.h>
#include <malloc.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "server/log.h"
#include "server/monitoring/metrics.h"

namespace maitre {
namespace {

using std::chrono::milliseconds;

// Over loopback, some 20 MB can arrive in this time.
constexpr milliseconds kPatrolPeriod(20);
// A call that is begun with 16 bytes of compressed headers takes gRPC about 16 kB.
constexpr int64_t kMostHeldPerByteReceived = 1024;
// gRPC ends the calls of a closed connection more slowly than a client can begin them on the next.
// While closed and open connections together hold this much, no untrusted one may hold more than a
// little, and new ones wait.
constexpr int64_t kOverrunBytes = GrpcConnections::kMostUntrustedBytes * 3 / 2;
constexpr int64_t kLittleBytes = 256 << 10;
constexpr std::chrono::seconds kLongestOverrunWait(3);
// Once connections that held this much are gone, freed memory is given back to the system.
// Otherwise the next client could fill it without making the process grow, and so go uncharged.
constexpr int64_t kTrimBytes = 16 << 20;

// A connection that was shut down to make room still counts until gRPC has closed it. A new one
// waits for that in up to this many pauses.
constexpr milliseconds kRoomPause(2);
constexpr int kMostRoomPauses = 500;

ino_t InodeOf(int socket) {
  struct stat about {};
  return fstat(socket, &about) == 0 && S_ISSOCK(about.st_mode) ? about.st_ino : 0;
}

// The client's address as gRPC writes it: a URI such as ipv4:127.0.0.1:50312 or
// ipv6:%5B::1%5D:50312.
std::string PeerName(const Address& client) {
  return absl::StrCat(
      client.host.starts_with('[') ? "ipv6:" : "ipv4:",
      absl::StrReplaceAll(client.ToString(), {{"[", "%5B"}, {"]", "%5D"}, {"%", "%25"}}));
}

}  // namespace

GrpcConnection::GrpcConnection(int socket, absl::Status admission, bool trusted)
    : socket_(socket),
      inode_(InodeOf(socket)),
      admission_(std::move(admission)),
      trusted_(trusted) {}

void GrpcConnection::NoteCall() {
  if (!used_) used_ = trusted_ = true;
  last_use_.store(Clock::now(), std::memory_order_relaxed);
}

bool GrpcConnection::IsOpen() const { return InodeOf(socket_) == inode_; }

void GrpcConnection::Break() {
  // The copy cannot turn into another socket between the check and the shutdown.
  const int copy = fcntl(socket_, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return;
  if (InodeOf(copy) == inode_) shutdown(copy, SHUT_RDWR);
  close(copy);
  broken_ = true;
}

GrpcConnections::GrpcConnections(int most)
    : most_(most), patrol_([this](const std::stop_token& stop) { Patrol(stop); }) {}

bool GrpcConnections::Add(const Address& client, std::shared_ptr<GrpcConnection> connection) {
  if (!MakeRoom()) return false;
  std::unique_lock lock(mutex_);
  if (!connection->trusted_) {
    overrun_ended_.wait_for(lock, kLongestOverrunWait, [this] { return !overrun_; });
  }
  std::shared_ptr<GrpcConnection>& slot = by_peer_[PeerName(client)];
  // One client address can reach two addresses of the server. Their calls would look the same.
  if (slot && slot->IsOpen()) slot->Break();
  slot = std::move(connection);
  if (!slot->trusted_) {
    new_untrusted_.push_back(slot);
    untrusted_added_.notify_one();
  }
  return true;
}

std::shared_ptr<GrpcConnection> GrpcConnections::Find(const std::string& peer) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_peer_.find(peer);
  return found == by_peer_.end() ? nullptr : found->second;
}

int GrpcConnections::Count() const {
  return static_cast<int>(std::ranges::count_if(All(), &GrpcConnection::IsOpen));
}

GrpcConnections::List GrpcConnections::All() const {
  const std::lock_guard lock(mutex_);
  List all;
  all.reserve(by_peer_.size());
  for (const auto& [peer, connection] : by_peer_) all.push_back(connection);
  return all;
}

// The system calls are made without the lock, which every call takes.
void GrpcConnections::ForgetClosed() {
  List closed = All();
  std::erase_if(closed, std::mem_fn(&GrpcConnection::IsOpen));
  if (closed.empty()) return;
  std::ranges::sort(closed);
  const std::lock_guard lock(mutex_);
  std::erase_if(by_peer_, [&](const auto& entry) {
    return std::ranges::binary_search(closed, entry.second);
  });
}

bool GrpcConnections::MakeRoom() {
  const auto has_room = [this] {
    const std::lock_guard lock(mutex_);
    return by_peer_.size() < most_;
  };
  if (has_room()) return true;
  ForgetClosed();
  if (has_room()) return true;

  // Connections that never made a call go first, so that a flood of them displaces no real client.
  // A few are left out of that rule, as real clients are among them for their first moment.
  std::vector<std::pair<GrpcConnection::Clock::time_point, std::shared_ptr<GrpcConnection>>> idle;
  size_t unused = 0;
  for (const auto& each : All()) {
    if (each->broken_ || each->running_calls_ > 0) continue;
    idle.emplace_back(each->last_use_, each);
    unused += !each->used_;
  }
  if (unused > most_ / 4)
    std::erase_if(idle, [](const auto& each) { return each.second->used_.load(); });
  if (idle.empty()) return false;
  // Closing several at once spares the next newcomers this search.
  std::ranges::sort(idle);
  idle.resize(std::min(idle.size(), 1 + most_ / 64));
  for (const auto& [last_use, connection] : idle) connection->Break();
  for (int pauses = 0; pauses < kMostRoomPauses && idle.back().second->IsOpen(); ++pauses) {
    std::this_thread::sleep_for(kRoomPause);
  }
  ForgetClosed();
  return has_room();
}

void GrpcConnections::Patrol(const std::stop_token& stop) {
  List untrusted;
  int64_t resident = 0;
  int64_t freed_bytes = 0;
  while (!stop.stop_requested()) {
    {
      std::unique_lock lock(mutex_);
      overrun_ = HeldBy(untrusted) > kOverrunBytes;
      if (!overrun_) overrun_ended_.notify_all();
      if (untrusted.empty()) {
        untrusted_added_.wait(lock, stop, [this] { return !new_untrusted_.empty(); });
        resident = ResidentBytes();
      }
      untrusted_added_.wait_for(lock, stop, kPatrolPeriod, [] { return false; });
      untrusted.insert(untrusted.end(), new_untrusted_.begin(), new_untrusted_.end());
      new_untrusted_.clear();
    }
    // gRPC keeps a socket open until the last of its calls has ended.
    std::erase_if(untrusted, [&freed_bytes](const auto& each) {
      if (each->trusted_) return true;
      if (each->IsOpen()) return false;
      freed_bytes += each->held_bytes_;
      return true;
    });
    const int64_t before = std::exchange(resident, ResidentBytes());
    EstimateMemory(untrusted, std::max<int64_t>(0, resident - before));
    CloseLargest(untrusted);
    if (freed_bytes >= kTrimBytes) {
      freed_bytes = 0;
      malloc_trim(0);
      resident = ResidentBytes();
    }
  }
}

// A connection holds at least what it has sent. Many small unfinished calls hold far more than
// that, and gRPC does not report them. So the growth of the process is shared out too, up to the
// most that each connection's bytes could explain.
void GrpcConnections::EstimateMemory(const List& untrusted, int64_t growth_bytes) {
  const auto unexplained = [](const GrpcConnection& connection) {
    return static_cast<double>(kMostHeldPerByteReceived * connection.received_bytes_ -
                               connection.held_bytes_);
  };
  double all_unexplained = 0;
  for (const auto& each : untrusted) {
    tcp_info info{};
    socklen_t size = sizeof info;
    getsockopt(each->socket_, IPPROTO_TCP, TCP_INFO, &info, &size);
    // The descriptor may have been reused just now.
    if (const auto received = static_cast<int64_t>(info.tcpi_bytes_received);
        received > each->received_bytes_ && each->IsOpen()) {
      each->received_bytes_ = received;
    }
    all_unexplained += unexplained(*each);
  }
  if (all_unexplained <= 0) return;
  const double share = std::min(1.0, static_cast<double>(growth_bytes) / all_unexplained);
  for (const auto& each : untrusted) {
    each->held_bytes_ =
        std::max(each->received_bytes_,
                 each->held_bytes_ + static_cast<int64_t>(share * unexplained(*each)));
  }
}

int64_t GrpcConnections::HeldBy(const List& connections) {
  int64_t held = 0;
  for (const auto& each : connections) held += each->held_bytes_;
  return held;
}

void GrpcConnections::CloseLargest(List untrusted) {
  const int64_t with_broken = HeldBy(untrusted);
  if (with_broken <= kMostUntrustedBytes) return;
  std::erase_if(untrusted, [](const auto& each) { return each->broken_ || each->trusted_; });
  std::ranges::sort(untrusted, std::greater(), &GrpcConnection::held_bytes_);
  int64_t held = HeldBy(untrusted);
  int closed = 0;
  for (const auto& each : untrusted) {
    const bool fits = with_broken <= kOverrunBytes || each->held_bytes_ <= kLittleBytes;
    if (fits && held <= kMostUntrustedBytes) break;
    held -= each->held_bytes_;
    each->Break();
    ++closed;
  }
  if (const auto now = GrpcConnection::Clock::now(); closed > 0 && now >= next_warning_) {
    LogWarning("closing connections that sent too much without an admitted call");
    next_warning_ = now + std::chrono::minutes(1);
  }
}

}  // namespace maitre
