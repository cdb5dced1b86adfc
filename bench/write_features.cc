// Writes the feature matrices that an evaluation of hours learns from and tests on, so that another
// library can be given the very same.
//
//   write-features DATA_FOLDER OUT_FOLDER RESTAURANTS PIPELINE...
//
// RESTAURANTS is the recipe setting, and each pipeline has one sparse branch. For PART "training"
// and "test", it writes PART.weeks and, for the i-th pipeline, the compressed rows i.PART.starts,
// i.PART.indices and i.PART.values, as raw uint64, uint32 and float32.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "engine/hours/division.h"
#include "engine/hours/training_choice.h"
#include "engine/ingest/upload.h"
#include "engine/pipeline/features.h"
#include "engine/presets.h"
#include "engine/records/sha256.h"
#include "engine/records/status.h"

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

  Snapshot::Builder builder;
};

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

template <typename T>
void Write(const std::string& path, const std::vector<T>& array) {
  std::ofstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.write(reinterpret_cast<const char*>(array.data()), array.size() * sizeof(T));
}

void Write(const std::string& stem, const Block& block) {
  Write(stem + ".starts", block.starts);
  Write(stem + ".indices", block.indices);
  Write(stem + ".values", block.values);
}

absl::Status Run(const fs::path& data, const fs::path& out, const std::string& restaurants,
                 const std::vector<std::string>& pipelines) {
  ASSIGN_OR_RETURN(const Registry registry, Registry::Load({BUILT_IN_PLUGINS}));
  ASSIGN_OR_RETURN(const Snapshot snapshot, ReadFolder(data));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> listed, ListedRestaurants(snapshot));
  const Corpus corpus(snapshot, listed);
  ASSIGN_OR_RETURN(const Division split,
                   Division::By({}, false, Examples::Of(snapshot, listed, corpus), nullptr));
  Write(out / "test.weeks", split.test.weeks.values.values);
  for (size_t i = 0; i < pipelines.size(); ++i) {
    v1::Candidate candidate;
    candidate.set_pipeline(pipelines[i]);
    (*candidate.mutable_settings())[kRestaurants.name] = restaurants;
    ASSIGN_OR_RETURN(const Recipe recipe, RecipeOf(registry, v1::HOURS, candidate));
    ASSIGN_OR_RETURN(const Examples training, ChooseTraining(recipe, split.pool));
    Features features;
    const size_t node = features.Add(recipe.slot("pipeline").front()).nodes.front();
    const Job job = {.parallel = true};
    ASSIGN_OR_RETURN(
        const std::vector<Block> seen,
        features.Fit({.corpus = training.corpus, .rows = training.rows, .labels = &training.weeks},
                     job));
    ASSIGN_OR_RETURN(const std::vector<Block> unseen,
                     features.Apply({.corpus = split.test.corpus, .rows = split.test.rows}, job));
    Write(out / "training.weeks", training.weeks.values.values);
    Write(out / absl::StrCat(i, ".training"), seen[node]);
    Write(out / absl::StrCat(i, ".test"), unseen[node]);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace maitre

int main(int count, char** words) try {
  const absl::Status status =
      count < 5 ? absl::InvalidArgumentError("write-features DATA OUT RESTAURANTS PIPELINE...")
                : maitre::Run(words[1], words[2], words[3], {words + 4, words + count});
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
