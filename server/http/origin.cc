#include "server/http/origin.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "api/address.h"

namespace maitre::http {
namespace {

// "maitre.lan" for "maitre.lan:8080" and for "maitre.lan".
std::string HostOf(const std::string& authority) {
  return Address::Parse(authority).value_or(Address{authority}).host;
}

bool IsOwnOrigin(absl::string_view origin, const Request& request,
                 absl::Span<const std::string> own_names) {
  if (!absl::ConsumePrefix(&origin, "http://") && !absl::ConsumePrefix(&origin, "https://")) {
    return false;
  }
  const std::string authority = absl::AsciiStrToLower(origin);
  const std::string host = HostOf(authority);
  // A page cannot set X-Forwarded-Host for another origin without a CORS preflight, which fails.
  for (const char* header : {"X-Forwarded-Host", "Host"}) {
    const std::string addressed = absl::AsciiStrToLower(request.header(header));
    // A proxy may drop the port, as nginx's $host does. If there is a port, it must be the page's.
    if (!host.empty() && HostOf(addressed) == host) {
      if (addressed == authority || addressed == host) return true;
      return absl::c_linear_search(own_names, authority);
    }
  }
  // A proxy has rewritten the host. Any program of this machine may serve pages on loopback.
  return absl::c_linear_search(own_names, authority) ||
         (!IsLoopback(host) && absl::c_linear_search(own_names, host));
}

}  // namespace

absl::Status CheckOrigin(const Request& request, absl::Span<const std::string> own_names) {
  // Sec-Fetch-Site is right whatever a proxy has rewritten, but browsers send it only to loopback
  // and over TLS. A client that sends neither header is not a browser.
  const std::string site = request.header("Sec-Fetch-Site");
  const std::string origin = request.header("Origin");
  const bool allowed = site.empty() ? origin.empty() || IsOwnOrigin(origin, request, own_names)
                                    : site == "same-origin" || site == "none";
  if (allowed) return absl::OkStatus();
  return absl::PermissionDeniedError("a page from another origin may not call this server");
}

absl::Status CheckHost(const Request& request, absl::Span<const std::string> own_names) {
  const std::string host = HostOf(absl::AsciiStrToLower(request.header("Host")));
  if (host.empty() || IsNumeric(host) || host == "localhost" ||
      absl::c_linear_search(own_names, host)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(absl::StrCat(
      "this server is not known as ", host, "; if it should be, start it with --http-name ", host));
}

}  // namespace maitre::http
