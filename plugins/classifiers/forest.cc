#include <algorithm>
#include <atomic>
#include <cmath>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "maitre/plugin.h"
#include "plugins/algebra/label_weights.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/tree.h"

namespace maitre::plugins {
namespace {

class Forest : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "forest",
        .kind = MAITRE_CLASSIFIER,
        .help =
            "A random forest: the mean prediction of decision trees grown on bootstrap samples.",
        .parameters = {sdk::Integer("trees", "100", 1, 10000, "The number of trees."),
                       sdk::Number("columns", "0", 0, 1,
                                   "The share of the features that each split considers. With 0, "
                                   "it considers the square root of their number."),
                       sdk::Integer("leaf", "1", 1, 1e9, "The minimum number of rows in a leaf."),
                       sdk::Integer("depth", "1000", 1, 1e9, "The maximum depth of a tree.")},
        .abilities = MAITRE_GIVES_PROBABILITIES | MAITRE_TAKES_WEIGHTS,
    };
  }

  explicit Forest(const sdk::Settings& settings)
      : tree_count_(settings.Integer("trees")),
        column_share_(settings.Number("columns")),
        min_leaf_(settings.Integer("leaf")),
        max_depth_(settings.Integer("depth")) {}

  void Fit(const sdk::Call& call) override {
    const double columns = sdk::ColumnsOf(call.blocks());
    const uint32_t candidates = column_share_ > 0 ? column_share_ * columns : std::sqrt(columns);
    outputs_ = call.labels().outputs;
    ForestInput input = {call.blocks(),
                         Transpose(call, call.blocks()),
                         LabelWeights(call.labels()),
                         {},
                         candidates,
                         min_leaf_,
                         max_depth_};
    input.rates = BaseRates(input.label_weights, outputs_);

    std::vector<Tree> trees(tree_count_);
    std::atomic<size_t> grown = 0;
    call.ForEach(trees.size(), [&](size_t i) {
      trees[i] = GrowTree(input, Random(call.seed(), i));
      call.ReportProgress(static_cast<double>(++grown) / trees.size());
    });
    Keep(trees);
  }

  void Apply(const sdk::Call& call) const override {
    const size_t rows = call.blocks().front().rows;
    const std::span<float> out = call.WriteDense(rows, outputs_);
    call.ForRanges(rows, [&](size_t begin, size_t end) {
      std::vector<float> values(sdk::ColumnsOf(call.blocks()));
      std::vector<uint32_t> leaves(roots_.size());
      const std::vector<float> votes(roots_.size(), 1);
      for (size_t row = begin; row < end; ++row) {
        sdk::ForEntries(call.blocks(), row,
                        [&](uint32_t column, float value) { values[column] = value; });
        for (size_t i = 0; i < roots_.size(); ++i) leaves[i] = FindLeaf(&nodes_[roots_[i]], values);
        sdk::ForEntries(call.blocks(), row, [&](uint32_t column, float) { values[column] = 0; });
        const std::span<float> scores = out.subspan(row * outputs_, outputs_);
        AddRowProduct({leaves.data(), votes.data(), leaves.size()}, predictions_.data(), scores);
        for (float& score : scores) score /= roots_.size();
      }
    });
  }

  void Transfer(sdk::State& state) override { state(outputs_, roots_, nodes_, predictions_); }

 private:
  // Stores all trees in one array of nodes. Most leaves are pure and so have equal predictions,
  // which are stored once.
  void Keep(const std::vector<Tree>& trees) {
    absl::flat_hash_map<absl::string_view, uint32_t> numbers;
    for (const Tree& tree : trees) {
      roots_.push_back(nodes_.size());
      for (TreeNode node : tree.nodes) {
        if (node.column == TreeNode::kLeaf) {
          const float* prediction = &tree.predictions[node.link * outputs_];
          const auto [found, is_new] = numbers.try_emplace(
              {reinterpret_cast<const char*>(prediction), outputs_ * sizeof *prediction},
              numbers.size());
          if (is_new) predictions_.insert(predictions_.end(), prediction, prediction + outputs_);
          node.link = found->second;
        }
        nodes_.push_back(node);
      }
    }
  }

  static uint32_t FindLeaf(const TreeNode* node, const std::vector<float>& values) {
    while (node->column != TreeNode::kLeaf) {
      if ((values[node->column] > node->threshold) != (0 > node->threshold)) [[unlikely]] {
        node += node->link;
      } else {
        ++node;
      }
    }
    return node->link;
  }

  size_t tree_count_;
  float column_share_;
  uint32_t min_leaf_;
  uint32_t max_depth_;
  uint64_t outputs_ = 0;
  std::vector<uint64_t> roots_;  // Positions in nodes_.
  std::vector<TreeNode> nodes_;
  std::vector<float> predictions_;  // Distinct answers x outputs.
};

}  // namespace

const MaitreComponent* ForestComponent() { return sdk::Export<Forest>(); }

}  // namespace maitre::plugins
