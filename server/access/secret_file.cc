#include "server/access/secret_file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <utility>

#include "base/pause.h"
#include "base/status.h"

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

Secrets ReadSecretFiles(const std::vector<std::filesystem::path>& files) {
  std::vector<std::string> texts;
  for (const std::filesystem::path& file : files) {
    ASSIGN_OR_RETURN(texts.emplace_back(), ReadSecretFile(file));
  }
  return texts;
}

std::jthread FollowSecretFiles(std::vector<std::filesystem::path> files, Secrets known,
                               std::function<void(const Secrets&)> changed) {
  static constexpr std::chrono::milliseconds kPeriod(400);
  const auto is_pipe = [](const std::filesystem::path& file) {
    std::error_code ignored;
    return std::filesystem::is_other(file, ignored);
  };
  if (std::ranges::any_of(files, is_pipe)) return {};
  return std::jthread([files = std::move(files), known = std::move(known),
                       changed = std::move(changed)](const std::stop_token& stop) mutable {
    Secrets last = known;
    while (Pause(kPeriod, stop)) {
      // A change counts once it has been seen twice, because a file may be caught half written.
      const Secrets now = ReadSecretFiles(files);
      if (std::exchange(last, now) == now && std::exchange(known, now) != now) changed(now);
    }
  });
}

}  // namespace maitre
