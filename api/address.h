#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace maitre {

// Where a server listens. An IPv6 host is in brackets, and port 0 stands for any free port.
struct Address {
  // From HOST:PORT.
  static std::optional<Address> Parse(absl::string_view text);

  std::string ToString() const;

  std::string host;
  int port = 0;
};

// Whether only this machine can be meant by a host.
bool IsLoopback(const std::string& host);

// Whether a host is an IP address rather than a name.
bool IsNumeric(const std::string& host);

// "::1" for "[::1]". Any other host is given back.
std::string WithoutBrackets(const std::string& host);

}  // namespace maitre
