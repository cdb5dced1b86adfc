#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <string>

struct ssl_ctx_st;
struct ssl_st;

namespace maitre::http {

// One client's socket, in the clear or under TLS. Every wait on it has a limit. One thread reads
// and writes; any thread may call the last three methods.
class Connection {
 public:
  using Clock = std::chrono::steady_clock;

  // Takes a non-blocking socket. `tls` may be null.
  Connection(int socket, std::string peer, ssl_ctx_st* tls);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  int socket() const { return socket_; }
  const std::string& peer() const { return peer_; }

  // From now on, reading fails past this many bytes or this much time in all.
  void Allow(size_t bytes, Clock::duration time);
  // Whether reading has failed for that reason.
  bool overran() const { return overran_; }

  // Waits for the first byte of a request, and is false if none comes.
  bool AwaitRequest(Clock::duration time);
  // As read(2) and write(2), but the latter writes everything or fails.
  ssize_t Read(char* data, size_t size);
  ssize_t Write(const char* data, size_t size);
  bool HungUp() const;

  // Ends the stream, and briefly discards what the client still sends: closing a socket with unread
  // data would destroy the response on its way.
  void Finish();

  void set_working(bool working);
  bool retired() const { return retired_; }

  // Since when the server has had nothing to do but wait for the client. While it works on a
  // request, that is the end of time.
  Clock::time_point waiting_since() const { return waiting_since_; }
  // Lets the request in progress be answered, and no other.
  void Retire();
  // Makes every wait fail at once.
  void Abort() const;

 private:
  // Waits until there is something to read, and is false if nothing comes.
  bool Receive();
  // Repeats a read or a write until it moves some bytes, and gives their number; 0 if it cannot.
  template <typename Transfer>
  size_t Retry(short event, Clock::time_point deadline, Transfer transfer);

  const int socket_;
  const std::string peer_;
  ssl_st* tls_ = nullptr;

  std::string received_;
  size_t consumed_ = 0;
  size_t allowed_bytes_ = 0;
  Clock::time_point read_deadline_;
  bool overran_ = false;

  std::atomic<Clock::time_point> waiting_since_ = Clock::now();
  std::atomic<bool> between_requests_ = false;
  std::atomic<bool> retired_ = false;
};

}  // namespace maitre::http
