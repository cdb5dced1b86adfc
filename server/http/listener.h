#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "api/address.h"
#include "server/http/connection.h"
#include "server/http/session.h"
#include "server/ports/port.h"

namespace maitre::http {

// Accepts HTTP connections, and gives each a thread. When there are too many, a new one replaces
// the one that has kept the server waiting longest, so slow and idle clients shut nobody out.
class Listener {
 public:
  static absl::StatusOr<std::unique_ptr<Listener>> Open(const Address& address,
                                                        int most_connections,
                                                        Sessions::Settings settings);
  ~Listener() { Close(absl::ZeroDuration()); }

  const Port& port() const { return *port_; }

  // Stops accepting, and closes each connection once its request in progress is answered. After
  // `time` it breaks those that are left.
  void Close(absl::Duration time);

 private:
  Listener(int most_connections, Sessions::Settings settings);

  bool Serve(int socket, const Address& client);
  void Patrol(const std::stop_token& stop);

  const int most_connections_;
  Sessions sessions_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::list<Connection> connections_;
  std::jthread patrol_;
  std::unique_ptr<Port> port_;
};

}  // namespace maitre::http
