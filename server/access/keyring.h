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
  struct Verdict {
    absl::Status status;
    std::string caller;       // The token's name, if it is known.
    std::stop_token revoked;  // Stops when the token is removed, or given a lower role.
  };

  // Without a file, everybody is admitted to everything.
  static absl::StatusOr<std::unique_ptr<Keyring>> Open(
      const std::optional<std::filesystem::path>& file);

  bool requires_tokens() const { return requires_tokens_; }

  // `authorization` is the value of that header, or "".
  Verdict Admit(absl::string_view authorization, Role needed) const;

 private:
  Keyring() = default;

  void Replace(const TokenList& tokens);

  bool requires_tokens_ = true;
  mutable std::shared_mutex mutex_;
  TokenList tokens_{""};
  std::jthread follower_;
};

// Appends a new token's digest to a file, which it makes private if it is new. Gives the token.
absl::StatusOr<std::string> AddToken(const std::filesystem::path& file, absl::string_view name,
                                     absl::string_view role);

}  // namespace maitre
