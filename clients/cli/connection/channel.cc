#include "clients/cli/connection/channel.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "api/address.h"
#include "clients/cli/failure.h"
#include "clients/cli/input.h"

namespace maitre::cli {
namespace {

constexpr int kConnectTimeoutMs = 5'000;
// During a call, a server that has frozen or vanished is noticed within the sum of these. While the
// program is busy elsewhere, gRPC takes up to five seconds to read the answer to a ping.
constexpr int kPingPeriodMs = 10'000;
constexpr int kPingTimeoutMs = 20'000;

bool IsLocal(const Route& route) {
  return IsLoopback(Address::Parse(route.address).value_or(Address{}).host);
}

bool HasToken(const Route& route) { return !route.token.empty() || !route.token_file.empty(); }

std::shared_ptr<grpc::ChannelCredentials> CredentialsOf(const Route& route) {
  if (!route.uses_tls()) return grpc::InsecureChannelCredentials();
  if (route.ca_file.empty()) return grpc::SslCredentials({});
  const std::string roots = ReadText(route.ca_file);
  if (!absl::StrContains(roots, "-----BEGIN CERTIFICATE-----")) {
    throw Failure(ExitCode::kBadInput, route.ca_file + " holds no PEM certificate");
  }
  return grpc::SslCredentials({.pem_root_certs = roots});
}

}  // namespace

Route Route::FromEnvironment() {
  Route route;
  for (const auto& [name, field] :
       {std::pair("MAITRE_SERVER", &route.address), std::pair("MAITRE_TOKEN", &route.token),
        std::pair("MAITRE_CA_FILE", &route.ca_file)}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') *field = value;
  }
  return route;
}

bool Route::uses_tls() const {
  return !plaintext && (tls || !ca_file.empty() || (HasToken(*this) && !IsLocal(*this)));
}

std::string TokenOf(const Route& route) {
  if (!HasToken(route)) return "";
  const bool in_file = !route.token_file.empty();
  const std::string text = in_file ? ReadText(route.token_file) : route.token;
  std::string token(absl::StripAsciiWhitespace(text));
  if (!token.empty() && std::ranges::all_of(token, absl::ascii_isgraph)) return token;
  throw Failure(ExitCode::kBadInput, absl::StrCat(in_file ? route.token_file : "MAITRE_TOKEN",
                                                  " must hold one token and nothing else"));
}

std::shared_ptr<grpc::Channel> OpenChannel(const Route& route) {
  if (route.address.starts_with("http://") || route.address.starts_with("https://")) {
    throw Failure(ExitCode::kBadInput,
                  "write the server as HOST:PORT, not as a URL. It is the address after "
                  "\"listening on\", not the dashboard's");
  }
  grpc::ChannelArguments arguments;
  // Despite its name, this is how long gRPC waits for a host that does not answer.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kConnectTimeoutMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingPeriodMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);  // No limit: a watch can be quiet.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // A page of recipes with word lists can pass the usual 4 MB.
  arguments.SetMaxReceiveMessageSize(-1);
  if (IsLocal(route)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(route.address, CredentialsOf(route), arguments);
}

std::string UnreachableAdvice(const Route& route) {
  if (route.uses_tls()) {
    return absl::StrCat("no server answers at ", route.address,
                        " over TLS.\nIts certificate must name that host, and come from a public "
                        "authority or one in --ca-file. If it has none, pass --plaintext",
                        HasToken(route) ? ", which sends the token in the clear." : ".");
  }
  return absl::StrCat("no server answers at ", route.address,
                      ".\nStart one with maitre-server, or name another with --server HOST:PORT or "
                      "MAITRE_SERVER. If it uses TLS, pass --tls or --ca-file FILE.");
}

}  // namespace maitre::cli
