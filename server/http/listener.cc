#include "server/http/listener.h"

#include <fcntl.h>

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "server/http/session.h"

namespace maitre::http {

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const Address& address,
                                                         Settings settings) {
  auto listener = absl::WrapUnique(new Listener(std::move(settings)));
  auto port = Port::Open(address, std::bind_front(&Listener::Serve, listener.get()));
  if (!port.ok()) {
    return absl::UnavailableError(absl::StrCat("cannot listen on ", address.ToString(), " (",
                                               port.status().message(),
                                               "); pass another --http, or --http off"));
  }
  listener->port_ = *std::move(port);
  return listener;
}

bool Listener::Serve(int socket, const Address& client) {
  fcntl(socket, F_SETFL, O_NONBLOCK);
  std::unique_lock lock(mutex_);
  while (std::ssize(connections_) >= settings_.most_connections) {
    std::ranges::min_element(connections_, {}, &Connection::waiting_since)->Abort();
    ended_.wait(lock);
  }
  const auto connection = connections_.emplace(connections_.end(), socket,
                                               WithoutBrackets(client.host), settings_.tls.get());
  try {
    std::thread([this, connection] {
      Converse(*connection, settings_.admit(connection->socket()), settings_.handler);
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
