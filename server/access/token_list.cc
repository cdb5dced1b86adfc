#include "server/access/token_list.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status.h"
#include "engine/records/sha256.h"

namespace maitre {
namespace {

using Digest = Sha256::Digest;

// A name must be shorter than this. So a token in the wrong column is never logged as a name.
constexpr size_t kShortestToken = 32;
// Fewer than one in ten million random tokens of 32 hexadecimal digits have less variety.
constexpr size_t kFewestDistinctCharacters = 8;
constexpr absl::string_view kDigestPrefix = "sha256:";

// This runs for every call. Unlike Sha256::Of, it looks the algorithm up in OpenSSL only once.
Digest DigestOf(absl::string_view token) {
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  Digest digest{};
  EVP_Digest(token.data(), token.size(), digest.data(), nullptr, sha256, nullptr);
  return digest;
}

bool IsMadeOf(absl::string_view word, absl::string_view punctuation) {
  return std::ranges::all_of(
      word, [&](char c) { return absl::ascii_isalnum(c) || absl::StrContains(punctuation, c); });
}

absl::StatusOr<Digest> ParseSecret(absl::string_view word) {
  if (absl::ConsumePrefix(&word, kDigestPrefix)) {
    Digest digest{};
    size_t size = 0;
    if (OPENSSL_hexstr2buf_ex(digest.data(), digest.size(), &size, std::string(word).c_str(), 0) !=
            1 ||
        size != digest.size()) {
      return absl::InvalidArgumentError("sha256: must be followed by 64 hexadecimal digits");
    }
    return digest;
  }
  if (!IsMadeOf(word, "-._~+/=")) {
    return absl::InvalidArgumentError("a token may hold only letters, digits and -._~+/=");
  }
  if (word.size() < kShortestToken ||
      std::set(word.begin(), word.end()).size() < kFewestDistinctCharacters) {
    return absl::InvalidArgumentError(
        absl::StrCat("the token is too weak; it needs ", kShortestToken,
                     " random characters, so make one with --add-token"));
  }
  return DigestOf(word);
}

absl::StatusOr<TokenList::Entry> ParseEntry(absl::Span<const absl::string_view> words) {
  if (words.size() != 3) return absl::InvalidArgumentError("write it as NAME ROLE TOKEN");
  if (words[0].empty() || words[0].size() >= kShortestToken || !IsMadeOf(words[0], "-._@")) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the name comes first, and is up to ", kShortestToken - 1, " letters, digits and -._@"));
  }
  const std::optional<Role> role = ParseRole(words[1]);
  if (!role)
    return absl::InvalidArgumentError("the role comes second, and is predict, edit or admin");
  ASSIGN_OR_RETURN(const Digest digest, ParseSecret(words[2]));
  return TokenList::Entry{std::string(words[0]), *role, digest};
}

}  // namespace

TokenList::TokenList(absl::string_view text) {
  int number = 0;
  for (const absl::string_view line :
       absl::StrSplit(absl::StripPrefix(text, "\xEF\xBB\xBF"), '\n')) {
    ++number;
    const std::vector<absl::string_view> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
    const auto comment =
        std::ranges::find_if(words, [](absl::string_view word) { return word[0] == '#'; });
    if (comment == words.begin()) continue;
    absl::StatusOr<Entry> entry = ParseEntry(absl::MakeSpan(words).first(comment - words.begin()));
    if (entry.ok() && std::ranges::count(entries_, entry->digest, &Entry::digest) > 0) {
      entry = absl::InvalidArgumentError("an earlier line has the same token");
    }
    if (entry.ok()) {
      entries_.push_back(*std::move(entry));
    } else {
      fault_.Update(At(absl::StrCat("line ", number), entry.status()));
    }
  }
}

absl::StatusOr<TokenList::Minted> TokenList::Mint(absl::string_view name, absl::string_view role) {
  Digest random{};
  if (RAND_bytes(random.data(), random.size()) != 1) {
    return absl::InternalError("the system gives no random numbers");
  }
  const std::string token = "maitre_" + Sha256::Hex(random);
  const std::string secret = absl::StrCat(kDigestPrefix, Sha256::Hex(DigestOf(token)));
  RETURN_IF_ERROR(ParseEntry({name, role, secret}).status());
  return Minted{token, absl::StrCat(name, " ", role, " ", secret, "\n")};
}

const TokenList::Entry* TokenList::Find(absl::string_view token) const {
  if (token.size() < kShortestToken) return nullptr;  // A digest may be that of a weak token.
  const Digest digest = DigestOf(token);
  const Entry* found = nullptr;
  for (const Entry& entry : entries_) {
    if (CRYPTO_memcmp(entry.digest.data(), digest.data(), digest.size()) == 0) found = &entry;
  }
  return found;
}

void TokenList::Replace(TokenList next) {
  for (Entry& entry : entries_) {
    const auto kept = std::ranges::find(next.entries_, entry.digest, &Entry::digest);
    if (kept != next.entries_.end() && kept->role >= entry.role) {
      kept->revocation = entry.revocation;
    } else {
      entry.revocation.request_stop();
    }
  }
  *this = std::move(next);
}

}  // namespace maitre
