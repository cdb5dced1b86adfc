#include "server/http/origin.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "protos/address.h"

namespace maitre::http {
namespace {

bool IsOwnOrigin(absl::string_view origin, const Request& request,
                 absl::Span<const std::string> own_names) {
  if (!absl::ConsumePrefix(&origin, "http://") && !absl::ConsumePrefix(&origin, "https://")) {
    return false;
  }
  // A page cannot set X-Forwarded-Host for another origin without leave, which it never gets.
  return absl::EqualsIgnoreCase(origin, request.header("Host")) ||
         absl::EqualsIgnoreCase(origin, request.header("X-Forwarded-Host")) ||
         absl::c_linear_search(own_names, origin);
}

}  // namespace

absl::Status CheckOrigin(const Request& request, absl::Span<const std::string> own_names) {
  // The browser's own verdict holds whatever a proxy has rewritten. It is sent only to loopback
  // and over TLS. A client that sends neither header is not a browser.
  const std::string site = request.header("Sec-Fetch-Site");
  const std::string origin = request.header("Origin");
  const bool allowed = site.empty() ? origin.empty() || IsOwnOrigin(origin, request, own_names)
                                    : site == "same-origin" || site == "none";
  if (allowed) return absl::OkStatus();
  return absl::PermissionDeniedError("a page from another origin may not call this server");
}

absl::Status CheckHost(const Request& request, absl::Span<const std::string> own_names) {
  const std::string authority = absl::AsciiStrToLower(request.header("Host"));
  const std::string host = Address::Parse(authority).value_or(Address{authority}).host;
  if (host.empty() || IsNumeric(host) || host == "localhost" ||
      absl::c_linear_search(own_names, host)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(absl::StrCat(
      "this server is not known as ", host, "; if it should be, start it with --http-name ", host));
}

}  // namespace maitre::http
