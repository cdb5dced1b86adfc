#include "server/http/connection.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace maitre::http {

Connection::~Connection() { close(socket_); }

void Connection::Await(Phase phase, Clock::duration time) {
  deadline_ = Clock::now() + time;
  phase_ = phase;
  if (phase == Phase::kIdle && retired_) shutdown(socket_, SHUT_RD);
}

void Connection::Work() {
  deadline_ = waiting_since_ = Clock::time_point::max();
  phase_ = Phase::kWorking;
}

bool Connection::HungUp() const {
  pollfd watched = {socket_, POLLRDHUP};
  return poll(&watched, 1, 0) > 0;
}

void Connection::EndIfOverdue() const {
  if (overdue()) shutdown(socket_, phase_ == Phase::kReading ? SHUT_RD : SHUT_RDWR);
}

void Connection::Retire() {
  retired_ = true;
  if (phase_ == Phase::kIdle) shutdown(socket_, SHUT_RD);
}

void Connection::Abort() const { shutdown(socket_, SHUT_RDWR); }

}  // namespace maitre::http
