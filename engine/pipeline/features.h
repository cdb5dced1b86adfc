#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/instance.h"
#include "engine/pipeline/pipeline.h"

namespace maitre {

// The extractors and transforms of all a model's pipelines. Branches that start alike share that
// start, so `words > tfidf` is computed and stored once, however many pipelines use it.
class Features {
 public:
  // Picks out one pipeline's blocks from those that Fit and Apply give.
  struct Selection {
    std::vector<size_t> nodes;

    std::vector<MaitreBlock> From(const std::vector<Block>& blocks) const;
  };

  // Adds a pipeline's branches. All calls must come before Fit or Transfer.
  Selection Add(const Pipeline& pipeline);

  bool empty() const { return nodes_.empty(); }
  // The number of distinct steps that have been added.
  size_t size() const { return nodes_.size(); }

  // The input has a corpus, rows and perhaps labels. Blocks that no pipeline selects are empty.
  absl::StatusOr<std::vector<Block>> Fit(const Input& input, const Job& job);
  // Runs only the first `steps` steps that were added. The blocks of the others are empty.
  absl::StatusOr<std::vector<Block>> Apply(const Input& input, const Job& job,
                                           size_t steps = SIZE_MAX) const;

  // The name of a column of a selected block. It is empty if the component gives none.
  absl::StatusOr<std::string> ColumnName(size_t node, uint32_t column) const;

  void Transfer(sdk::State& state);

 private:
  struct Node {
    Instance instance;
    std::optional<size_t> parent;
    bool selected = false;
  };
  using Run = absl::FunctionRef<absl::StatusOr<Block>(size_t node, const Input&)>;

  // Runs the children of a node, or else the extractors, and all that follows them.
  absl::Status RunBelow(std::optional<size_t> parent, const Input& input, bool parallel, Run run,
                        std::vector<Block>& blocks) const;

  std::vector<Node> nodes_;
};

}  // namespace maitre
