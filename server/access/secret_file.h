#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"

namespace maitre {

// The whole of a small file, such as one of tokens or a key. An error gives the path and the cause.
absl::StatusOr<std::string> ReadSecretFile(const std::filesystem::path& file);

// The contents of several such files, in the order given.
using Secrets = absl::StatusOr<std::vector<std::string>>;
Secrets ReadSecretFiles(const std::vector<std::filesystem::path>& files);

// Calls `changed` within a second of each change to the files, until the thread is destroyed.
// `known` is what they hold now. A pipe can be read only once, so it is not followed.
std::jthread FollowSecretFiles(std::vector<std::filesystem::path> files, Secrets known,
                               std::function<void(const Secrets&)> changed);

}  // namespace maitre
