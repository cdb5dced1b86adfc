#include "server/http/listener.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "base/pause.h"

namespace maitre::http {
namespace {

// How soon a wait that is past its time is ended.
constexpr std::chrono::milliseconds kPatrolPeriod(500);

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const Address& address,
                                                         int most_connections,
                                                         Sessions::Settings settings) {
  auto listener = absl::WrapUnique(new Listener(most_connections, std::move(settings)));
  auto port = Port::Open(address, std::bind_front(&Listener::Serve, listener.get()));
  if (!port.ok()) {
    return absl::UnavailableError(absl::StrCat("cannot listen on ", address.ToString(), " (",
                                               port.status().message(),
                                               "); pass another --http, or --http off"));
  }
  listener->port_ = *std::move(port);
  return listener;
}

Listener::Listener(int most_connections, Sessions::Settings settings)
    : most_connections_(most_connections),
      sessions_(std::move(settings)),
      patrol_([this](const std::stop_token& stop) { Patrol(stop); }) {}

void Listener::Patrol(const std::stop_token& stop) {
  while (Pause(kPatrolPeriod, stop)) {
    const std::lock_guard lock(mutex_);
    for (const Connection& connection : connections_) connection.EndIfOverdue();
  }
}

bool Listener::Serve(int socket, const Address& client) {
  std::unique_lock lock(mutex_);
  while (std::ssize(connections_) >= most_connections_) {
    std::ranges::min_element(connections_, {}, &Connection::waiting_since)->Abort();
    ended_.wait(lock);
  }
  const auto connection =
      connections_.emplace(connections_.end(), socket, WithoutBrackets(client.host));
  try {
    std::thread([this, connection] {
      sessions_.Serve(*connection);
      std::unique_lock ending(mutex_);
      connections_.erase(connection);
      std::notify_all_at_thread_exit(ended_, std::move(ending));
    }).detach();
  } catch (const std::system_error&) {
    connections_.erase(connection);
  }
  return true;
}

void Listener::Close(absl::Duration time) {
  if (port_) port_->Close();
  std::unique_lock lock(mutex_);
  for (Connection& connection : connections_) connection.Retire();
  const auto none_left = [this] { return connections_.empty(); };
  ended_.wait_for(lock, absl::ToChronoMilliseconds(time), none_left);
  for (const Connection& connection : connections_) connection.Abort();
  ended_.wait(lock, none_left);
}

}  // namespace maitre::http
