// The text of a token file. Each line is "NAME ROLE TOKEN", where "sha256:DIGEST" may stand for the
// token. No error repeats any of it.
#pragma once

#include <array>
#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/access/roles.h"

namespace maitre {

class TokenList {
 public:
  struct Entry {
    std::string name;
    Role role = Role::kPredict;
    std::array<uint8_t, 32> digest{};
    std::stop_source revocation;
  };

  struct Minted {
    std::string token;
    std::string line;  // Holds only the digest.
  };

  // Keeps the valid lines. fault() reports the first of the others.
  explicit TokenList(absl::string_view text);

  static absl::StatusOr<Minted> Mint(absl::string_view name, absl::string_view role);

  // The entry of a token, or null. The time taken says nothing of any token in the file.
  const Entry* Find(absl::string_view token) const;

  // Takes the tokens of another list, and revokes those that it lacks or gives a lower role.
  void Replace(TokenList next);

  size_t size() const { return entries_.size(); }
  // What is wrong with the first line that is not valid.
  const absl::Status& fault() const { return fault_; }

 private:
  std::vector<Entry> entries_;
  absl::Status fault_;
};

}  // namespace maitre
