#pragma once

#include <memory>
#include <string>

namespace grpc {
class Channel;
}

namespace maitre::cli {

// A server, and how to reach it.
struct Route {
  // With the defaults that MAITRE_SERVER, MAITRE_TOKEN and MAITRE_CA_FILE give.
  static Route FromEnvironment();

  // Whether it was asked for, or a token would otherwise leave this machine in the clear.
  bool uses_tls() const;

  std::string address = "127.0.0.1:7470";
  std::string token;
  std::string token_file;  // Comes before `token`.
  std::string ca_file;
  bool tls = false;
  bool plaintext = false;
};

// A channel that puts the token on every call. Throws a Failure if a file is of no use.
std::shared_ptr<grpc::Channel> OpenChannel(const Route& route);

// What to tell a user whose server does not answer.
std::string UnreachableAdvice(const Route& route);

}  // namespace maitre::cli
