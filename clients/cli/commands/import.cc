#include <malloc.h>
#include <openssl/evp.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/failure.h"
#include "clients/cli/input.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kChunkBytes = 1 << 20;

// Otherwise malloc returns the memory of each chunk and of gRPC's copy to the system, and fetching
// it again is a quarter of the client's work.
void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 4 * kChunkBytes);
  mallopt(M_TRIM_THRESHOLD, 32 * kChunkBytes);
}

std::vector<std::string> FilesIn(const std::string& folder) {
  std::vector<std::string> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) throw Failure(ExitCode::kBadInput, "there are no files in " + folder);
  std::ranges::sort(files);
  return files;
}

struct Manifest {
  std::vector<std::string> files;
  std::optional<int64_t> bytes = 0;  // Unknown if one of them is a pipe.
};

// Finds a mistyped path before anything is sent.
Manifest Survey(const std::vector<std::string>& paths) try {
  Manifest manifest;
  for (const std::string& path : paths) {
    if (path != "-" && !fs::exists(path)) {
      throw Failure(ExitCode::kBadInput, "there is no file or folder " + path);
    }
    const bool folder = path != "-" && fs::is_directory(path);
    for (const std::string& file : folder ? FilesIn(path) : std::vector{path}) {
      manifest.files.push_back(file);
      if (file == "-" || !fs::is_regular_file(file)) manifest.bytes.reset();
      if (manifest.bytes) *manifest.bytes += static_cast<int64_t>(fs::file_size(file));
    }
  }
  return manifest;
} catch (const fs::filesystem_error& error) {
  throw Failure(ExitCode::kBadInput, error.what());
}

v1::RatingScale ParseScale(const std::string& text) {
  const std::pair<absl::string_view, absl::string_view> ends =
      absl::StrSplit(text, absl::MaxSplits("..", 1));
  float lowest = 0;
  float highest = 0;
  if (!absl::SimpleAtof(ends.first, &lowest) || !absl::SimpleAtof(ends.second, &highest)) {
    throw Failure(ExitCode::kBadInput, "--scale takes LOWEST..HIGHEST, such as 0..10");
  }
  v1::RatingScale scale;
  scale.set_lowest(lowest);
  scale.set_highest(highest);
  return scale;
}

v1::ImportDatasetRequest StartOf(const ImportOptions& options) {
  v1::ImportDatasetRequest request;
  v1::ImportDatasetRequest::Start& start = *request.mutable_start() = options.start;
  for (const std::string& mapping : options.columns) {
    const std::pair<std::string, std::string> names =
        absl::StrSplit(mapping, absl::MaxSplits('=', 1));
    if (names.second.empty() ||
        !start.mutable_columns()->emplace(names.first, names.second).second) {
      throw Failure(ExitCode::kBadInput,
                    "--column takes FIELD=COLUMN, such as stars=rating, once for each field");
    }
  }
  start.mutable_categories()->Assign(options.categories.begin(), options.categories.end());
  if (options.scale) *start.mutable_scale() = ParseScale(*options.scale);
  return request;
}

// Sends the messages of one import, and gives up as soon as the server stops listening.
class Upload {
 public:
  Upload(const Manifest& manifest, Client::Send<v1::ImportDatasetRequest> send,
         const ProgressBar& bar)
      : manifest_(manifest), send_(send), bar_(bar) {}

  void Run(const v1::ImportDatasetRequest& start) {
    if (!send_(start)) return;
    for (const std::string& file : manifest_.files) {
      if (!SendFile(file)) return;
    }
    bar_.Show(1, "storing");
    send_(finish_);
  }

 private:
  bool SendFile(const std::string& path) {
    Input input(path);
    v1::ImportDatasetRequest request;
    request.set_file(input.name());
    if (!send_(request)) return false;

    v1::FileDigest& digest = *finish_.mutable_finish()->add_files();
    digest.set_name(input.name());
    const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> sha(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    EVP_DigestInit_ex(sha.get(), EVP_sha256(), nullptr);
    for (std::string chunk; !(chunk = input.Read(kChunkBytes)).empty();) {
      EVP_DigestUpdate(sha.get(), chunk.data(), chunk.size());
      digest.set_size_bytes(digest.size_bytes() + std::ssize(chunk));
      sent_ += std::ssize(chunk);
      request.set_chunk(std::move(chunk));
      if (!send_(request)) return false;
      bar_.Show(manifest_.bytes ? 1.0 * sent_ / *manifest_.bytes : -1,
                absl::StrCat(Bytes(sent_), "  ", input.name()));
    }
    std::string sum(EVP_MD_size(EVP_sha256()), '\0');
    EVP_DigestFinal_ex(sha.get(), reinterpret_cast<unsigned char*>(sum.data()), nullptr);
    digest.set_sha256(absl::BytesToHexString(sum));
    return true;
  }

  const Manifest& manifest_;
  Client::Send<v1::ImportDatasetRequest> send_;
  const ProgressBar& bar_;
  v1::ImportDatasetRequest finish_;
  int64_t sent_ = 0;
};

v1::ImportSummary Send(const Client& client, const ImportOptions& options) {
  const v1::ImportDatasetRequest start = StartOf(options);
  const Manifest manifest = Survey(options.paths);
  const ProgressBar bar;
  KeepFreedMemory();
  return client.ImportDataset([&](auto send) { Upload(manifest, send, bar).Run(start); });
}

}  // namespace

void Import(const Client& client, const Console& console, const ImportOptions& options) {
  console.Show(Send(client, options));
}

}  // namespace maitre::cli
