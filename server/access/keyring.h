#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/access/roles.h"
#include "server/access/token_list.h"

namespace maitre {

// Decides who may call, from a token file that it follows as it changes. Safe to call from many
// threads.
class Keyring {
 public:
  struct Decision {
    absl::Status status;
    std::string caller;       // The token's name, if it is known.
    std::stop_token revoked;  // Stops when the token is removed, or given a lower role.
  };

  // Without a file there are no roles. It then admits the users that CheckLocalUser accepts, or
  // everybody if `open` is set.
  static absl::StatusOr<std::unique_ptr<Keyring>> Open(
      const std::optional<std::filesystem::path>& file, bool open);

  bool requires_tokens() const { return requires_tokens_; }

  // Whether callers are admitted by the local user that owns their connection, and not by tokens.
  bool checks_users() const { return !requires_tokens_ && !open_; }

  // Decides once for all the calls on an accepted socket. They must also pass Admit.
  absl::Status AdmitConnection(int socket) const;

  // `authorization` is the value of that header, or "".
  Decision Admit(absl::string_view authorization, Role needed) const;

 private:
  Keyring() = default;

  void Replace(const TokenList& tokens);

  bool requires_tokens_ = true;
  bool open_ = false;
  mutable std::shared_mutex mutex_;
  TokenList tokens_{""};
  std::jthread follower_;
};

// Appends a new token's digest to a file, which it makes private if it is new. Returns the token.
absl::StatusOr<std::string> AddToken(const std::filesystem::path& file, absl::string_view name,
                                     absl::string_view role);

}  // namespace maitre
