#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "server/http/connection.h"
#include "server/http/exchange.h"

struct ssl_ctx_st;

namespace maitre::http {

// Speaks HTTP/1.0 and 1.1 on connections, within limits on each request's size and time. Safe to
// call from many threads.
class Sessions {
 public:
  struct Settings {
    std::shared_ptr<ssl_ctx_st> tls;  // Null for plain HTTP.
    // For the bodies of all the requests in progress.
    int64_t body_memory_bytes = 0;
    // After this long without a reader, the handler ends a streamed response with an error.
    absl::Duration stream_timeout;
    // Is asked once for each connection. The answer is the `admission` of its requests.
    std::function<absl::Status(int socket)> admit;
    Handler handler;
  };

  explicit Sessions(Settings settings);
  ~Sessions();

  // Returns when the connection can carry no more requests.
  void Serve(Connection& connection);

 private:
  struct Shared;
  template <typename Stream>
  class Session;

  const std::unique_ptr<Shared> shared_;
};

}  // namespace maitre::http
