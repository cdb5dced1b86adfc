#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/pipeline/block.h"
#include "engine/pipeline/job.h"
#include "engine/pipeline/pipeline.h"
#include "maitre/abi.h"
#include "maitre/state.h"

namespace maitre {

// The input of one call. MaitreInput in maitre/abi.h describes the fields.
struct Input {
  const MaitreCorpus* corpus = nullptr;
  absl::Span<const MaitreRow> rows;
  absl::Span<const MaitreBlock> blocks;
  const Labels* labels = nullptr;
  absl::Span<const MaitreRating> ratings;
  uint32_t restaurant_count = 0;
  std::optional<absl::Span<const uint32_t>> candidates;
  absl::Span<const float> focus;
  absl::Span<const MaitreReception> receptions;
  absl::Span<const MaitreAction> actions;
  absl::Span<const MaitreActivity> activities;
};

// A step and its state: the one place that calls into a plugin's components. It is fitted or loaded
// once, after which its const methods are thread-safe. It checks the shape of what a plugin writes,
// and an error names the component.
class Instance {
 public:
  // What a component says of one of its output columns.
  struct Column {
    std::string name;
    std::optional<uint32_t> source;
  };

  explicit Instance(Step step);

  const Step& step() const { return *step_; }

  // An extractor or transform needs an output. A classifier may leave its output empty.
  absl::Status Fit(const Input& input, const Job& job, Block* output = nullptr);

  absl::StatusOr<Block> Apply(const Input& input, const Job& job) const;

  bool explains() const { return step_->component->explain != nullptr; }
  absl::StatusOr<Block> Explain(const Input& input, const Job& job) const;

  absl::StatusOr<Column> Describe(uint32_t column) const;

  // Throws TransferError.
  void Transfer(sdk::State& state);

 private:
  class Call;

  std::unique_ptr<const Step> step_;  // On the heap, because settings_ points into it.
  std::vector<MaitreValue> settings_;
  std::unique_ptr<void, void (*)(void*)> state_;
  uint32_t columns_ = 0;  // The width of each output. A scorer does not use it.
};

// Carries a status out of a Transfer, which has no result, to the artifact's reader or writer.
struct TransferError {
  absl::Status status;
};

}  // namespace maitre
