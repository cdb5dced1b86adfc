#include "server/http/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "engine/records/status.h"
#include "server/http/session.h"

namespace maitre::http {
namespace {

// The pause when the process is short of threads or descriptors.
constexpr absl::Duration kBackOff = absl::Milliseconds(20);

absl::StatusOr<int> Bind(const Address& address) {
  const auto failure = [&](const std::string& reason) {
    return absl::UnavailableError(absl::StrCat("cannot listen on ", address.ToString(), " (",
                                               reason, "); pass another --http, or --http off"));
  };
  const addrinfo wanted = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(WithoutBrackets(address.host).c_str(),
                                    std::to_string(address.port).c_str(), &wanted, &found)) {
    return failure(gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);
  int error = 0;
  for (const addrinfo* each = found; each && error != EADDRINUSE; each = each->ai_next) {
    const int listening = socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int on = 1;
    setsockopt(listening, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(listening, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);  // Connections inherit it.
    if (bind(listening, each->ai_addr, each->ai_addrlen) == 0 &&
        listen(listening, SOMAXCONN) == 0) {
      return listening;
    }
    error = errno;
    close(listening);
  }
  return failure(std::generic_category().message(error));
}

int PortOf(int socket) {
  sockaddr_in6 address{};  // The port is at the same place in both families.
  socklen_t size = sizeof address;
  getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const Address& address,
                                                         std::shared_ptr<ssl_ctx_st> tls,
                                                         Handler handler) {
  ASSIGN_OR_RETURN(const int socket, Bind(address));
  return absl::WrapUnique(new Listener(socket, std::move(tls), std::move(handler)));
}

Listener::Listener(int socket, std::shared_ptr<ssl_ctx_st> tls, Handler handler)
    : socket_(socket),
      port_(PortOf(socket)),
      tls_(std::move(tls)),
      handler_(std::move(handler)),
      acceptor_([this](const std::stop_token& stop) { Accept(stop); }) {}

void Listener::Accept(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    sockaddr_storage from{};
    auto* address = reinterpret_cast<sockaddr*>(&from);
    socklen_t size = sizeof from;
    const int socket = accept4(socket_, address, &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0) {
      if (!stop.stop_requested()) absl::SleepFor(kBackOff);
      continue;
    }
    std::array<char, NI_MAXHOST> peer{};
    getnameinfo(address, size, peer.data(), peer.size(), nullptr, 0, NI_NUMERICHOST);
    Serve(socket, peer.data());
  }
}

void Listener::Serve(int socket, std::string peer) {
  std::unique_lock lock(mutex_);
  while (connections_.size() >= kMostConnections) {
    std::ranges::min_element(connections_, {}, &Connection::waiting_since)->Abort();
    ended_.wait(lock);
  }
  const auto connection =
      connections_.emplace(connections_.end(), socket, std::move(peer), tls_.get());
  try {
    std::thread([this, connection] {
      Converse(*connection, handler_);
      std::unique_lock ending(mutex_);
      connections_.erase(connection);
      std::notify_all_at_thread_exit(ended_, std::move(ending));
    }).detach();
  } catch (const std::system_error&) {
    connections_.erase(connection);
  }
}

void Listener::Retire() {
  if (!acceptor_.request_stop()) return;
  shutdown(socket_, SHUT_RDWR);
  acceptor_.join();
  close(socket_);
  const std::lock_guard lock(mutex_);
  for (Connection& connection : connections_) connection.Retire();
}

void Listener::Close(absl::Time deadline) {
  Retire();
  std::unique_lock lock(mutex_);
  const auto none_left = [this] { return connections_.empty(); };
  const absl::Duration left = std::max(deadline - absl::Now(), absl::ZeroDuration());
  ended_.wait_for(lock, absl::ToChronoMilliseconds(left), none_left);
  for (const Connection& connection : connections_) connection.Abort();
  ended_.wait(lock, none_left);
}

}  // namespace maitre::http
