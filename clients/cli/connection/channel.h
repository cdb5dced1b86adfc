#pragma once

#include <memory>
#include <string>

namespace grpc {
class Channel;
}

namespace maitre::cli {

// A server, and how to reach it.
struct Route {
  // Reads MAITRE_SERVER, MAITRE_TOKEN and MAITRE_CA_FILE.
  static Route FromEnvironment();

  // True if TLS was asked for, or if a token would otherwise leave this machine unencrypted.
  bool uses_tls() const;

  std::string address = "127.0.0.1:7470";
  std::string token;
  std::string token_file;  // If set, it is used in place of `token`.
  std::string ca_file;
  bool tls = false;
  bool plaintext = false;
};

// The token to send, or "" if there is none. Throws a Failure if it is malformed.
std::string TokenOf(const Route& route);

// Throws a Failure for a bad address or CA file.
std::shared_ptr<grpc::Channel> OpenChannel(const Route& route);

// What to tell a user whose server does not answer.
std::string UnreachableAdvice(const Route& route);

}  // namespace maitre::cli
