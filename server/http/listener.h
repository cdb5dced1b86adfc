#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "protos/address.h"
#include "server/http/connection.h"
#include "server/http/exchange.h"

namespace maitre::http {

// Accepts HTTP connections, and gives each a thread. When there are too many, a new one replaces
// the one that has kept the server waiting longest, so slow and idle clients shut nobody out.
class Listener {
 public:
  static constexpr size_t kMostConnections = 256;

  // Speaks TLS unless `tls` is null.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(const Address& address,
                                                        std::shared_ptr<ssl_ctx_st> tls,
                                                        Handler handler);
  ~Listener() { Close(absl::InfinitePast()); }

  int port() const { return port_; }

  // Stops accepting, and closes each connection once its request in progress is answered. At the
  // deadline it breaks those that are left.
  void Close(absl::Time deadline);

 private:
  Listener(int socket, std::shared_ptr<ssl_ctx_st> tls, Handler handler);

  void Retire();
  void Accept(const std::stop_token& stop);
  void Serve(int socket, std::string peer);

  const int socket_;
  const int port_;
  const std::shared_ptr<ssl_ctx_st> tls_;
  const Handler handler_;

  std::mutex mutex_;
  std::condition_variable ended_;
  std::list<Connection> connections_;
  std::jthread acceptor_;
};

}  // namespace maitre::http
