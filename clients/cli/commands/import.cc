#include <malloc.h>
#include <openssl/evp.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/failure.h"
#include "clients/cli/input.h"
#include "clients/cli/python_line.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kChunkBytes = 1 << 20;

// Stops malloc from returning each chunk's memory to the system. Getting that memory back for the
// next chunk would take a quarter of the client's time.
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

// Lists every file before anything is sent, so that a mistyped path fails at once.
Manifest ListFiles(const std::vector<std::string>& paths) try {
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

void RefuseParquet(const Client& client, const ImportOptions& options, const Manifest& manifest) {
  for (const std::string& file : manifest.files) {
    if (file == "-" || !fs::is_regular_file(file) || Input(file).Read(4) != "PAR1") continue;
    throw Failure(
        ExitCode::kBadInput,
        absl::StrCat(Input::NameOf(file), ": Parquet files are imported by the Python ",
                     "package, with pyarrow installed:\n",
                     PythonImportLine(client.route(), options.request.start(), options.paths)));
  }
}

using Send = Client::Send<v1::ImportDatasetRequest>;

// Sends one file, and fills in its digest. Returns false if the server has ended the call.
bool SendFile(Input input, Send send, v1::FileDigest& digest) {
  v1::ImportDatasetRequest request;
  request.set_file(input.name());
  if (!send(request)) return false;

  digest.set_name(input.name());
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> sha(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_DigestInit_ex(sha.get(), EVP_sha256(), nullptr);
  for (std::string chunk; !(chunk = input.Read(kChunkBytes)).empty();) {
    EVP_DigestUpdate(sha.get(), chunk.data(), chunk.size());
    digest.set_size_bytes(digest.size_bytes() + std::ssize(chunk));
    request.set_chunk(std::move(chunk));
    if (!send(request)) return false;
  }
  std::string sum(EVP_MD_size(EVP_sha256()), '\0');
  EVP_DigestFinal_ex(sha.get(), reinterpret_cast<unsigned char*>(sum.data()), nullptr);
  digest.set_sha256(absl::BytesToHexString(sum));
  return true;
}

// Sends the files and the closing message, with a progress bar.
void SendFiles(const Manifest& manifest, Send send, const ProgressBar& bar) {
  v1::ImportDatasetRequest finish;
  int64_t sent = 0;
  for (const std::string& path : manifest.files) {
    const auto show_and_send = [&](const v1::ImportDatasetRequest& request) {
      sent += std::ssize(request.chunk());
      bar.Show(manifest.bytes > 0 ? 1.0 * sent / *manifest.bytes : -1,
               absl::StrCat(Bytes(sent), "  ", Input::NameOf(path)));
      return send(request);
    };
    if (!SendFile(Input(path), show_and_send, *finish.mutable_finish()->add_files())) return;
  }
  bar.Show(1, "storing");
  send(finish);
}

// The first message of the upload, with the layouts that the options name.
v1::ImportDatasetRequest StartOf(const Client& client, const ImportOptions& options) {
  v1::ImportDatasetRequest request = options.request;
  auto& layouts = *request.mutable_start()->mutable_layouts();
  for (const std::string& name : options.layouts) {
    if (fs::is_regular_file(name) || fs::path(name).has_extension()) {
      ReadJson(name, *layouts.Add());
    } else {
      layouts.Add(FindLayout(client, name));
      layouts.rbegin()->clear_marks();
    }
  }
  if (options.day_numbers == v1::Layout::DAY_NUMBERS_UNSPECIFIED) return request;
  const auto is_usual = [](const v1::Layout& layout) { return layout.name() == "usual"; };
  if (std::ranges::none_of(layouts, is_usual)) layouts.Add(FindLayout(client, "usual"));
  for (v1::Layout& layout : layouts) layout.set_day_numbers(options.day_numbers);
  return request;
}

}  // namespace

v1::Layout FindLayout(const Client& client, const std::string& name) {
  std::vector<std::string> names;
  for (v1::Layout& layout :
       client.List(v1::ListLayoutsRequest(), &v1::ListLayoutsResponse::layouts)) {
    if (layout.name() == name) return std::move(layout);
    names.push_back(layout.name());
  }
  throw Failure(ExitCode::kBadInput, absl::StrCat("there is no layout ", name, "; there are ",
                                                  absl::StrJoin(names, ", ")));
}

void Import(const Client& client, const Console& console, const ImportOptions& options) {
  const Manifest manifest = ListFiles(options.paths);
  RefuseParquet(client, options, manifest);
  const v1::ImportDatasetRequest start = StartOf(client, options);
  KeepFreedMemory();
  std::optional<ProgressBar> bar(std::in_place);
  const v1::ImportSummary summary = client.ImportDataset([&](auto send) {
    if (send(start)) SendFiles(manifest, send, *bar);
  });
  bar.reset();  // Erases the bar before the summary is printed.
  console.Show(summary);
}

}  // namespace maitre::cli
