#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

struct ssl_ctx_st;

namespace maitre {

// The server's TLS identity, in the forms that its two ports need.
struct Certificate {
  // Checks that both files are PEM and belong together.
  static absl::StatusOr<Certificate> Load(const std::filesystem::path& chain_file,
                                          const std::filesystem::path& key_file);

  std::string chain_pem;
  std::string key_pem;
  std::shared_ptr<ssl_ctx_st> context;
  absl::Time expiry;
};

}  // namespace maitre
