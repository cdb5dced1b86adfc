#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/block.h"
#include "engine/pipeline/registry.h"
#include "engine/records/snapshot.h"
#include "engine/taste/history/histories.h"
#include "engine/text/corpus.h"

namespace maitre {

// What the conformance suite tries components on: the synthetic sample, with a row for each
// restaurant that lists hours. The last row has no reviews.
struct TrialData {
  struct Features {
    std::string pipeline;
    Block block;
  };

  // The registry must hold the built-in plugins.
  static absl::StatusOr<std::unique_ptr<const TrialData>> Make(const Registry& registry);

  Snapshot snapshot;
  std::vector<uint32_t> businesses;
  std::vector<bool> hidden;  // The reviews of the last row.
  std::unique_ptr<Corpus> corpus;
  std::vector<Features> features;  // Sparse and dense, wide, narrow and with no columns.
  Labels labels;                   // Open at breakfast, at lunch and late at night.
  Histories histories;
};

}  // namespace maitre
