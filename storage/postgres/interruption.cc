#include "storage/postgres/interruption.h"

#include <fcntl.h>
#include <libpq-fe.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

namespace maitre::storage {
namespace {

thread_local std::stop_token current_stop;

// What is needed to break a connection from another thread.
class Breaker {
 public:
  // The socket is duplicated because libpq may close its descriptor at any time, and the number
  // could then be reused for another file.
  explicit Breaker(PGconn* connection)
      : socket_(fcntl(PQsocket(connection), F_DUPFD_CLOEXEC, 0)),
        cancel_(PQgetCancel(connection), PQfreeCancel) {}
  Breaker(const Breaker&) = delete;
  Breaker& operator=(const Breaker&) = delete;
  ~Breaker() { close(socket_); }

  void Break() const try {
    shutdown(socket_, SHUT_RDWR);
    // PQcancel opens a new connection and may hang, so it gets a thread of its own.
    std::thread([cancel = cancel_] {
      std::array<char, 256> error{};
      PQcancel(cancel.get(), error.data(), error.size());
    }).detach();
  } catch (const std::system_error&) {
    // PostgreSQL finds the connection gone when the statement ends.
  }

 private:
  const int socket_;
  const std::shared_ptr<PGcancel> cancel_;
};

}  // namespace

Interruption::Interruption(std::stop_token stop)
    : outer_(std::exchange(current_stop, std::move(stop))) {}

Interruption::~Interruption() { current_stop = std::move(outer_); }

std::stop_token Interruption::Current() { return current_stop; }

absl::Status Interruption::Error() {
  return absl::DeadlineExceededError("the call ran out of time, or was cancelled");
}

void InterruptionWatch::Start(pg_conn* connection) {
  if (!current_stop.stop_possible()) return;
  callback_.emplace(current_stop, [this, breaker = std::make_shared<Breaker>(connection)] {
    interrupted_ = true;
    breaker->Break();
  });
}

}  // namespace maitre::storage
