// Checks that stop another site's web page from calling this server through a visitor's browser.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "server/http/exchange.h"

namespace maitre::http {

// Refuses a request that a browser made for a page of another origin. `own_names` are the host
// names, in lower case, that the server is known to go by.
absl::Status CheckOrigin(const Request& request, absl::Span<const std::string> own_names);

// Refuses a request addressed to a name that is not the server's. Whoever owns a name can point it
// at the server, and their page is then of the same origin.
absl::Status CheckHost(const Request& request, absl::Span<const std::string> own_names);

}  // namespace maitre::http
