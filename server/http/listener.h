#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "protos/address.h"
#include "server/http/connection.h"
#include "server/http/exchange.h"
#include "server/ports/port.h"

namespace maitre::http {

// Accepts HTTP connections, and gives each a thread. When there are too many, a new one replaces
// the one that has kept the server waiting longest, so slow and idle clients shut nobody out.
class Listener {
 public:
  struct Settings {
    std::shared_ptr<ssl_ctx_st> tls;  // Null for plain HTTP.
    int most_connections = 0;
    // Is asked once for each accepted socket. The answer is each Request's `admission`.
    std::function<absl::Status(int socket)> admit;
    Handler handler;
  };

  static absl::StatusOr<std::unique_ptr<Listener>> Open(const Address& address, Settings settings);
  ~Listener() { Close(absl::ZeroDuration()); }

  const Port& port() const { return *port_; }

  // Stops accepting, and closes each connection once its request in progress is answered. After
  // `time` it breaks those that are left.
  void Close(absl::Duration time);

 private:
  explicit Listener(Settings settings) : settings_(std::move(settings)) {}

  bool Serve(int socket, const Address& client);

  const Settings settings_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::list<Connection> connections_;
  std::unique_ptr<Port> port_;
};

}  // namespace maitre::http
