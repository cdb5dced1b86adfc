#include "server/access/keyring.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/memory/memory.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "server/access/local_user.h"
#include "server/access/secret_file.h"
#include "server/log.h"

namespace maitre {
namespace {

namespace fs = std::filesystem;

constexpr absl::string_view kScheme = "Bearer ";

}  // namespace

absl::StatusOr<std::unique_ptr<Keyring>> Keyring::Open(const std::optional<fs::path>& file,
                                                       bool open) {
  auto keyring = absl::WrapUnique(new Keyring);
  keyring->requires_tokens_ = file.has_value();
  keyring->open_ = open;
  if (!file) return keyring;
  const Secrets first = ReadSecretFiles({*file});
  RETURN_IF_ERROR(first.status());
  keyring->tokens_ = TokenList(first->front());
  if (!keyring->tokens_.fault().ok()) return At(file->string(), keyring->tokens_.fault());
  if (keyring->tokens_.size() == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat(file->string(), " holds no token; add one with --add-token NAME ROLE"));
  }
  keyring
      ->follower_ = FollowSecretFiles({*file}, first, [self = keyring.get()](const Secrets& now) {
    if (now.ok()) return self->Replace(TokenList(now->front()));
    LogWarning("keeping the tokens read before", {{"error", std::string(now.status().message())}});
  });
  return keyring;
}

// The valid lines take effect even if another is bad, or a typo would keep a revoked token alive.
void Keyring::Replace(const TokenList& tokens) {
  {
    const std::lock_guard writing(mutex_);
    tokens_.Replace(tokens);
  }
  if (!tokens.fault().ok()) {
    LogWarning("skipping an invalid line of the token file",
               {{"error", std::string(tokens.fault().message())}});
  }
  LogInfo("read the token file again", {{"tokens", absl::StrCat(tokens.size())}});
}

absl::Status Keyring::AdmitConnection(int socket) const {
  return checks_users() ? CheckLocalUser(socket) : absl::OkStatus();
}

Keyring::Decision Keyring::Admit(absl::string_view authorization, Role needed) const {
  if (!requires_tokens()) return {};
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) {
    return {absl::UnauthenticatedError(
        "this server needs a token; send it as \"authorization: Bearer TOKEN\"")};
  }
  const std::shared_lock reading(mutex_);
  const TokenList::Entry* entry =
      tokens_.Find(absl::StripAsciiWhitespace(authorization.substr(kScheme.size())));
  if (!entry) return {absl::UnauthenticatedError("this server does not know the token")};
  if (entry->role < needed) {
    return {absl::PermissionDeniedError(absl::StrCat(
                "this call needs an ", needed == Role::kEdit ? "edit or admin" : "admin",
                " token; this one has the role ", NameOf(entry->role))),
            entry->name};
  }
  return {absl::OkStatus(), entry->name, entry->revocation.get_token()};
}

absl::StatusOr<std::string> AddToken(const fs::path& file, absl::string_view name,
                                     absl::string_view role) {
  ASSIGN_OR_RETURN(TokenList::Minted minted, TokenList::Mint(name, role));
  const std::string failure = "cannot write " + file.string();
  const int out = open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (out < 0) return absl::ErrnoToStatus(errno, failure);
  const absl::Cleanup closing = [out] { close(out); };
  ASSIGN_OR_RETURN(const std::string text, ReadSecretFile(file));
  if (const TokenList before(text); !before.fault().ok()) return At(file.string(), before.fault());
  if (!text.empty() && text.back() != '\n') minted.line.insert(0, "\n");
  if (write(out, minted.line.data(), minted.line.size()) != std::ssize(minted.line)) {
    return absl::ErrnoToStatus(errno, failure);
  }
  return minted.token;
}

}  // namespace maitre
