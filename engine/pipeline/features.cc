#include "engine/pipeline/features.h"

#include <algorithm>

#include "base/status.h"
#include "engine/parallel.h"

namespace maitre {

std::vector<MaitreBlock> Features::Selection::From(const std::vector<Block>& blocks) const {
  std::vector<MaitreBlock> views;
  for (const size_t node : nodes) views.push_back(blocks[node].View());
  return views;
}

Features::Selection Features::Add(const Pipeline& pipeline) {
  Selection selection;
  for (const std::vector<Step>& branch : pipeline.branches) {
    std::optional<size_t> last;
    for (const Step& step : branch) {
      const size_t found =
          std::ranges::find_if(nodes_,
                               [&](const Node& node) {
                                 return node.parent == last &&
                                        node.instance.step().Spelling() == step.Spelling();
                               }) -
          nodes_.begin();
      if (found == nodes_.size()) nodes_.push_back({Instance(step), last});
      last = found;
    }
    nodes_[*last].selected = true;
    selection.nodes.push_back(*last);
  }
  return selection;
}

absl::StatusOr<std::vector<Block>> Features::Fit(const Input& input, const Job& job) {
  std::vector<Block> blocks(nodes_.size());
  const auto fit = [&](size_t node, const Input& its_input) -> absl::StatusOr<Block> {
    Block block;
    RETURN_IF_ERROR(nodes_[node].instance.Fit(its_input, job.Item(node, nodes_.size()), &block));
    return block;
  };
  RETURN_IF_ERROR(RunBelow(std::nullopt, input, job.parallel, fit, blocks));
  return blocks;
}

absl::StatusOr<std::vector<Block>> Features::Apply(const Input& input, const Job& job,
                                                   size_t steps) const {
  std::vector<Block> blocks(nodes_.size());
  const auto apply = [&](size_t node, const Input& its_input) {
    return node < steps ? nodes_[node].instance.Apply(its_input, job) : Block();
  };
  RETURN_IF_ERROR(RunBelow(std::nullopt, input, job.parallel, apply, blocks));
  return blocks;
}

absl::Status Features::RunBelow(std::optional<size_t> parent, const Input& input, bool parallel,
                                Run run, std::vector<Block>& blocks) const {
  std::vector<size_t> children;
  for (size_t node = 0; node < nodes_.size(); ++node) {
    if (nodes_[node].parent == parent) children.push_back(node);
  }
  const auto visit = [&](size_t child) -> absl::Status {
    const size_t node = children[child];
    ASSIGN_OR_RETURN(blocks[node], run(node, input));
    const MaitreBlock view = blocks[node].View();
    RETURN_IF_ERROR(
        RunBelow(node, {.blocks = {&view, 1}, .labels = input.labels}, parallel, run, blocks));
    if (!nodes_[node].selected) blocks[node] = {};
    return absl::OkStatus();
  };
  if (parallel) return TryParallelFor(children.size(), visit);
  for (size_t child = 0; child < children.size(); ++child) RETURN_IF_ERROR(visit(child));
  return absl::OkStatus();
}

absl::StatusOr<std::string> Features::ColumnName(size_t node, uint32_t column) const {
  ASSIGN_OR_RETURN(const Instance::Column described, nodes_[node].instance.Describe(column));
  const std::optional<size_t> parent = nodes_[node].parent;
  if (described.source && parent) return ColumnName(*parent, *described.source);
  return described.name;
}

void Features::Transfer(sdk::State& state) {
  for (Node& node : nodes_) state(node.instance);
}

}  // namespace maitre
