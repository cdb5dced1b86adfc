#include "server/ports/port.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"

namespace maitre {
namespace {

// The pause when the process is short of descriptors.
constexpr std::chrono::milliseconds kBackOff(20);
constexpr timeval kCheckTime = {.tv_sec = 5};

absl::Status SystemError(int error) {
  return absl::UnavailableError(std::generic_category().message(error));
}

void SetOption(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

// The port is at the same place in the addresses of both families.
in_port_t& PortOf(void* address) { return static_cast<sockaddr_in*>(address)->sin_port; }

// An IPv4 client of an IPv6 socket is given by its IPv4 address.
Address ToAddress(sockaddr_in6& from) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  const int port = ntohs(PortOf(&from));
  if (from.sin6_family == AF_INET || IN6_IS_ADDR_V4MAPPED(&from.sin6_addr)) {
    const void* host = &from.sin6_addr.s6_addr32[3];
    if (from.sin6_family == AF_INET) host = &reinterpret_cast<sockaddr_in&>(from).sin_addr;
    return {inet_ntop(AF_INET, host, text.data(), text.size()), port};
  }
  inet_ntop(AF_INET6, &from.sin6_addr, text.data(), text.size());
  const std::string zone = from.sin6_scope_id ? absl::StrCat("%", from.sin6_scope_id) : "";
  return {absl::StrCat("[", text.data(), zone, "]"), port};
}

// Returns a listening socket, or -1 with errno set. Fills in the port if it is 0.
int Listen(addrinfo& address) {
  const int listening = socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (listening < 0) return -1;
  SetOption(listening, SOL_SOCKET, SO_REUSEADDR, 1);
  if (address.ai_family == AF_INET6) SetOption(listening, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  // Connections inherit these two.
  SetOption(listening, IPPROTO_TCP, TCP_NODELAY, 1);
  SetOption(listening, SOL_SOCKET, SO_KEEPALIVE, 1);
  if (bind(listening, address.ai_addr, address.ai_addrlen) == 0 &&
      listen(listening, SOMAXCONN) == 0 &&
      getsockname(listening, address.ai_addr, &address.ai_addrlen) == 0) {
    return listening;
  }
  const int error = errno;
  close(listening);
  errno = error;
  return -1;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Port>> Port::Open(const Address& address, Take take) {
  const addrinfo wanted = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(WithoutBrackets(address.host).c_str(),
                                    std::to_string(address.port).c_str(), &wanted, &found)) {
    return absl::UnavailableError(gai_strerror(error));
  }
  const absl::Cleanup freeing = [found] { freeaddrinfo(found); };
  auto port = absl::WrapUnique(new Port(std::move(take)));
  port->number_ = address.port;
  std::vector<std::vector<char>> bound;  // A hosts file may give one address twice.
  int error = 0;
  for (addrinfo* each = found; each; each = each->ai_next) {
    const auto bytes = [each] {
      const char* first = reinterpret_cast<const char*>(each->ai_addr);
      return std::vector<char>(first, first + each->ai_addrlen);
    };
    PortOf(each->ai_addr) = htons(port->number_);
    if (std::ranges::count(bound, bytes()) > 0) continue;
    if (const int listening = Listen(*each); listening >= 0) {
      port->sockets_.push_back(listening);
      port->number_ = ntohs(PortOf(each->ai_addr));
      bound.push_back(bytes());
    } else {
      error = errno;
      if (error == EADDRINUSE) return SystemError(error);
    }
  }
  if (bound.empty()) return SystemError(error);
  port->address_ = bound.front();
  for (const int listening : port->sockets_) {
    port->acceptors_.emplace_back([self = port.get(), listening](const std::stop_token& stop) {
      self->Accept(listening, stop);
    });
  }
  return port;
}

void Port::Accept(int listening, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    sockaddr_in6 from{};
    socklen_t size = sizeof from;
    const int socket = accept4(listening, reinterpret_cast<sockaddr*>(&from), &size, SOCK_CLOEXEC);
    if (socket < 0) {
      if (!stop.stop_requested()) std::this_thread::sleep_for(kBackOff);
      continue;
    }
    const bool taken = take_(socket, ToAddress(from));
    full_ = !taken;
    if (!taken) close(socket);
  }
}

// The check sends nothing and closes its side. A working gRPC or HTTP port, with or without TLS,
// then either sends a byte or hangs up.
absl::Status Port::Check() const {
  const auto* address = reinterpret_cast<const sockaddr*>(address_.data());
  const int client = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (client < 0) return SystemError(errno);
  const absl::Cleanup closing = [client] { close(client); };
  for (const int limit : {SO_SNDTIMEO, SO_RCVTIMEO}) {
    setsockopt(client, SOL_SOCKET, limit, &kCheckTime, sizeof kCheckTime);
  }
  char first = 0;
  if (connect(client, address, address_.size()) != 0 || shutdown(client, SHUT_WR) != 0 ||
      recv(client, &first, 1, 0) < 0) {
    if (errno == EAGAIN || errno == EINPROGRESS) {
      return absl::UnavailableError(absl::StrCat("no response in ", kCheckTime.tv_sec, " seconds"));
    }
    // A signal, or a pause of the whole process, says nothing about the port.
    if (errno != EINTR) return SystemError(errno);
  }
  return full_ ? absl::UnavailableError("every connection is in use") : absl::OkStatus();
}

void Port::Close() {
  for (std::jthread& acceptor : acceptors_) acceptor.request_stop();
  for (const int listening : sockets_) shutdown(listening, SHUT_RDWR);
  acceptors_.clear();
  for (const int listening : std::exchange(sockets_, {})) close(listening);
}

}  // namespace maitre
