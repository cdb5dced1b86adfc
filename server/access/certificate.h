#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

struct ssl_ctx_st;

namespace maitre {

// The server's TLS identity, in the forms that its two ports need. It follows its files, and takes
// a new pair only if both are PEM and belong together. Safe to call from many threads.
class Certificate {
 public:
  static absl::StatusOr<std::unique_ptr<Certificate>> Open(const std::filesystem::path& chain_file,
                                                           const std::filesystem::path& key_file);
  ~Certificate();

  // The context for the HTTP port. Each handshake uses the newest valid certificate and key.
  const std::shared_ptr<ssl_ctx_st>& context() const { return front_; }

  // The path of a file in memory with the chain and the key, for gRPC to watch. If gRPC watched
  // the user's two files, every handshake would fail while only one of them had been renewed.
  std::string checked_file() const;

  absl::Time expiry() const;

 private:
  Certificate(std::filesystem::path chain_file, std::filesystem::path key_file);

  absl::Status Take(const std::string& chain, const std::string& key);
  std::shared_ptr<ssl_ctx_st> current() const;

  const std::filesystem::path chain_file_;
  const std::filesystem::path key_file_;
  const std::shared_ptr<ssl_ctx_st> front_;
  const int checked_;

  mutable std::mutex mutex_;
  std::shared_ptr<ssl_ctx_st> current_;
  std::jthread follower_;
};

}  // namespace maitre
