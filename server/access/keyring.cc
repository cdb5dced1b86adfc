#include "server/access/keyring.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/memory/memory.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/records/status.h"
#include "server/access/secret_file.h"
#include "server/log.h"

namespace maitre {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kReadPeriod(400);
constexpr absl::string_view kScheme = "Bearer ";

}  // namespace

absl::StatusOr<std::unique_ptr<Keyring>> Keyring::Open(const std::optional<fs::path>& file) {
  auto keyring = absl::WrapUnique(new Keyring);
  if (!file) return keyring;
  ASSIGN_OR_RETURN(const std::string text, ReadSecretFile(*file));
  keyring->tokens_ = TokenList(text);
  if (!keyring->tokens_.fault().ok()) return At(file->string(), keyring->tokens_.fault());
  if (keyring->tokens_.size() == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat(file->string(), " holds no token; add one with --add-token NAME ROLE"));
  }
  keyring->follower_ =
      std::jthread([self = keyring.get(), path = *file, text](const std::stop_token& stop) {
        if (std::error_code ignored; fs::is_regular_file(path, ignored))
          self->Follow(path, text, stop);
      });
  return keyring;
}

void Keyring::Follow(const fs::path& file, std::string applied, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  absl::StatusOr<std::string> settled = std::move(applied);
  absl::StatusOr<std::string> last = settled;
  while (!never.wait_for(lock, stop, kReadPeriod, [&] { return stop.stop_requested(); })) {
    // What is seen only once may be a file half written.
    const absl::StatusOr<std::string> text = ReadSecretFile(file);
    if (std::exchange(last, text) != text || std::exchange(settled, text) == text) continue;
    if (!text.ok()) {
      LogWarning("keeping the tokens read before",
                 {{"error", std::string(text.status().message())}});
      continue;
    }
    // A bad line must not keep a revoked token alive, so the others count.
    const TokenList tokens(*text);
    {
      const std::lock_guard writing(mutex_);
      tokens_ = tokens;
    }
    if (!tokens.fault().ok()) {
      LogWarning("passing over part of the token file",
                 {{"error", std::string(tokens.fault().message())}});
    }
    LogInfo("read the token file again", {{"tokens", absl::StrCat(tokens.size())}});
  }
}

Keyring::Verdict Keyring::Admit(absl::string_view authorization, Role needed) const {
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
    return {
        absl::PermissionDeniedError("this call needs an admin token; this one may only predict"),
        entry->name};
  }
  return {absl::OkStatus(), entry->name};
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
