#include "server/http/connection.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

namespace maitre::http {
namespace {

using Clock = Connection::Clock;

constexpr int kPieceBytes = 16 << 10;
// How long a client may take to make room for one piece.
constexpr std::chrono::seconds kWritePatience(30);
constexpr std::chrono::seconds kLinger(2);

bool Wait(int socket, short event, Clock::time_point deadline) {
  for (pollfd watched = {socket, event}; Clock::now() < deadline;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (poll(&watched, 1, std::max(0, static_cast<int>(left.count()))) > 0) return true;
  }
  return false;
}

}  // namespace

Connection::Connection(int socket, std::string peer, ssl_ctx_st* tls)
    : socket_(socket), peer_(std::move(peer)) {
  if (!tls) return;
  tls_ = SSL_new(tls);
  if (!tls_ || SSL_set_fd(tls_, socket_) != 1) {
    Abort();
    return;
  }
  SSL_set_accept_state(tls_);  // The first read shakes hands.
}

Connection::~Connection() {
  SSL_free(tls_);
  close(socket_);
}

template <typename Transfer>
size_t Connection::Retry(short event, Clock::time_point deadline, Transfer transfer) {
  do {
    if (tls_) ERR_clear_error();
    const ssize_t moved = transfer();
    if (moved > 0) return moved;
    if (tls_) {
      const int error = SSL_get_error(tls_, static_cast<int>(moved));
      if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) return 0;
      event = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (moved == 0 || errno != EAGAIN) {
      return 0;
    }
  } while (Wait(socket_, event, deadline));
  return 0;
}

void Connection::Allow(size_t bytes, Clock::duration time) {
  allowed_bytes_ = bytes;
  read_deadline_ = Clock::now() + time;
}

bool Connection::AwaitRequest(Clock::duration time) {
  between_requests_ = true;
  Allow(0, retired_ ? Clock::duration::zero() : time);
  const bool begun = Receive();
  between_requests_ = false;
  return begun;
}

bool Connection::Receive() {
  if (consumed_ < received_.size()) return true;
  consumed_ = 0;
  received_.resize(kPieceBytes);
  received_.resize(Retry(POLLIN, read_deadline_, [this] {
    return tls_ ? SSL_read(tls_, received_.data(), kPieceBytes)
                : recv(socket_, received_.data(), kPieceBytes, 0);
  }));
  return !received_.empty();
}

ssize_t Connection::Read(char* data, size_t size) {
  if (allowed_bytes_ == 0 || !Receive()) {
    overran_ = allowed_bytes_ == 0 || Clock::now() >= read_deadline_;
    return -1;
  }
  const size_t copied = received_.copy(data, std::min(size, allowed_bytes_), consumed_);
  consumed_ += copied;
  allowed_bytes_ -= copied;
  return static_cast<ssize_t>(copied);
}

ssize_t Connection::Write(const char* data, size_t size) {
  for (size_t sent = 0; sent < size;) {
    const int piece = static_cast<int>(std::min<size_t>(size - sent, kPieceBytes));
    const size_t moved = Retry(POLLOUT, Clock::now() + kWritePatience, [&] {
      return tls_ ? SSL_write(tls_, data + sent, piece)
                  : send(socket_, data + sent, piece, MSG_NOSIGNAL);
    });
    if (moved == 0) return -1;
    sent += moved;
  }
  return static_cast<ssize_t>(size);
}

bool Connection::HungUp() const {
  pollfd watched = {socket_, POLLRDHUP};
  return poll(&watched, 1, 0) > 0;
}

void Connection::Finish() {
  if (tls_ && SSL_is_init_finished(tls_)) SSL_shutdown(tls_);
  shutdown(socket_, SHUT_WR);
  if (retired_) return;
  const Clock::time_point deadline = Clock::now() + kLinger;
  std::array<char, kPieceBytes> unwanted{};
  while (Wait(socket_, POLLIN, deadline) &&
         recv(socket_, unwanted.data(), unwanted.size(), 0) > 0) {
  }
}

void Connection::set_working(bool working) {
  waiting_since_ = working ? Clock::time_point::max() : Clock::now();
}

void Connection::Retire() {
  retired_ = true;
  if (between_requests_) shutdown(socket_, SHUT_RD);
}

void Connection::Abort() const { shutdown(socket_, SHUT_RDWR); }

}  // namespace maitre::http
