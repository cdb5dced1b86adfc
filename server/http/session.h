#pragma once

#include "server/http/connection.h"
#include "server/http/exchange.h"

namespace maitre::http {

// Speaks HTTP/1.1 on a connection until it ends, within limits on each request's size and time.
void Converse(Connection& connection, const absl::Status& admission, const Handler& handler);

}  // namespace maitre::http
