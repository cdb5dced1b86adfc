#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "api/address.h"

namespace maitre {

// A listening TCP port, with a thread that accepts its connections. When the process runs out of
// descriptors, connections wait in the kernel's queue, and are accepted once there are some again.
class Port {
 public:
  // Is given each accepted socket, which blocks. It returns true if it has taken the socket over,
  // and false if it has no room for it. `client` has a numeric host, in brackets for IPv6.
  using Take = std::function<bool(int socket, const Address& client)>;

  // Listens on every address of the host. An error's message is only the system's reason.
  static absl::StatusOr<std::unique_ptr<Port>> Open(const Address& address, Take take);

  ~Port() { Close(); }

  int number() const { return number_; }

  // Connects as a client would, and waits a few seconds for the server to respond. Any thread may
  // call it.
  absl::Status Check() const;

  // Refuses new connections. `take` is not called after this returns.
  void Close();

 private:
  explicit Port(Take take) : take_(std::move(take)) {}

  void Accept(int listening, const std::stop_token& stop);

  const Take take_;
  int number_ = 0;
  // The first address that it listens on, as the bytes of a sockaddr.
  std::vector<char> address_;
  std::vector<int> sockets_;
  std::vector<std::jthread> acceptors_;
  std::atomic<bool> full_ = false;
};

}  // namespace maitre
