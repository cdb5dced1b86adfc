#include "bench/driver.h"

#include <iostream>
#include <sstream>

#include "base/status.h"
#include "engine/ingest/upload.h"
#include "engine/records/sha256.h"

namespace maitre {
namespace {

namespace fs = std::filesystem;

struct Collector : RecordSink {
  absl::Status AddBusiness(const v1::Business& business, FieldSet) override {
    builder.Add(business);
    return absl::OkStatus();
  }
  absl::Status AddReview(const Review& review, FieldSet) override {
    builder.Add(review);
    return absl::OkStatus();
  }
  absl::Status AddEvent(const Event& event, FieldSet) override {
    builder.Add(event);
    return absl::OkStatus();
  }

  Snapshot::Builder builder;
};

}  // namespace

absl::StatusOr<Snapshot> ReadFolder(const fs::path& folder) {
  std::vector<v1::ImportDatasetRequest> messages;
  v1::ImportDatasetRequest last;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    const std::string bytes = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    messages.emplace_back().set_file(path);
    messages.emplace_back().set_chunk(bytes);
    v1::FileDigest& digest = *last.mutable_finish()->add_files();
    digest.set_name(path);
    digest.set_size_bytes(bytes.size());
    digest.set_sha256(Sha256::Hex(Sha256::Of(bytes)));
  }
  messages.push_back(last);
  auto unsent = messages.begin();
  const auto next = [&](v1::ImportDatasetRequest& message) {
    if (unsent == messages.end()) return false;
    message = std::move(*unsent++);
    return true;
  };
  Collector collector;
  RETURN_IF_ERROR(ReadUpload({}, next, collector).status());
  return std::move(collector.builder).Build();
}

void WriteBlock(const std::string& stem, const Block& block) {
  WriteArray(stem + ".starts", block.starts);
  WriteArray(stem + ".indices", block.indices);
  WriteArray(stem + ".values", block.values);
}

Block ReadBlock(const std::string& stem, uint32_t columns) {
  Block block = {0, columns, ReadArray<uint64_t>(stem + ".starts"),
                 ReadArray<uint32_t>(stem + ".indices"), ReadArray<float>(stem + ".values")};
  block.rows = block.starts.size() - 1;
  return block;
}

}  // namespace maitre

int main(int count, char** words) try {
  const auto registry = maitre::Registry::Load({BUILT_IN_PLUGINS});
  const absl::Status status =
      registry.ok()
          ? maitre::RunDriver(*registry, std::vector<std::string>(words + 1, words + count))
          : registry.status();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
