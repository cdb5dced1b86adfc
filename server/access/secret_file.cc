#include "server/access/secret_file.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

namespace maitre {

absl::StatusOr<std::string> ReadSecretFile(const std::filesystem::path& file) {
  constexpr size_t kLargest = 1 << 20;
  const std::unique_ptr<FILE, int (*)(FILE*)> in(std::fopen(file.c_str(), "re"), std::fclose);
  std::string text;
  std::array<char, 4096> piece{};
  while (in && !std::feof(in.get()) && !std::ferror(in.get())) {
    text.append(piece.data(), std::fread(piece.data(), 1, piece.size(), in.get()));
    if (text.size() > kLargest) return absl::InvalidArgumentError(file.string() + " is over 1 MB");
  }
  if (in && !std::ferror(in.get())) return text;
  const int error = errno;
  return absl::ErrnoToStatus(error, "cannot read " + file.string());
}

}  // namespace maitre
