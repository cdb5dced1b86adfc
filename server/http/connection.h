#pragma once

#include <atomic>
#include <chrono>
#include <string>

namespace maitre::http {

// One client's socket, and how long the server will wait on it. The connection's own thread reads
// and writes with blocking calls. The listener makes such a call fail by shutting the socket down.
class Connection {
 public:
  using Clock = std::chrono::steady_clock;

  // What the connection's thread is blocked on.
  enum class Phase { kIdle, kReading, kWorking, kWriting };

  // Takes the socket over.
  Connection(int socket, std::string peer) : socket_(socket), peer_(std::move(peer)) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  int socket() const { return socket_; }
  const std::string& peer() const { return peer_; }

  // For the connection's own thread.

  // Begins a phase that waits for the client, for at most this long.
  void Await(Phase phase, Clock::duration time);
  // Begins to work on a request, with no limit on the time.
  void Work();
  // Records that the last response has been sent.
  void NoteResponseSent() { waiting_since_ = Clock::now(); }
  bool overdue() const { return Clock::now() >= deadline_.load(); }
  bool retired() const { return retired_; }
  bool HungUp() const;

  // For any thread.

  // When the server began to wait for this client. While a request is being worked on or answered,
  // it is time_point::max().
  Clock::time_point waiting_since() const { return waiting_since_; }
  // Ends a wait that is past its time. After a late read, the client can still be told so.
  void EndIfOverdue() const;
  // Lets the request in progress be answered, and then ends the connection.
  void Retire();
  // Makes every wait fail at once.
  void Abort() const;

 private:
  const int socket_;
  const std::string peer_;
  std::atomic<Phase> phase_ = Phase::kIdle;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  std::atomic<Clock::time_point> waiting_since_ = Clock::now();
  std::atomic<bool> retired_ = false;
};

}  // namespace maitre::http
