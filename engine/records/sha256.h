#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"

struct evp_md_ctx_st;

namespace maitre {

// A SHA-256 digest of bytes that arrive in pieces.
class Sha256 {
 public:
  using Digest = std::array<uint8_t, 32>;

  static Digest Of(absl::string_view bytes);
  // 64 lower-case hex digits.
  static std::string Hex(const Digest& digest);

  Sha256();

  void Add(absl::string_view bytes);
  // The digest of all that was added since the last call.
  Digest Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace maitre
