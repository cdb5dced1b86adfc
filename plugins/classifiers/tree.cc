#include "plugins/classifiers/tree.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <span>

#include "plugins/algebra/label_weights.h"
#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

// The weighted Gini impurity of a split, from the summed label weights of one child and of the
// parent. `scratch` has room for a value for each output.
MAITRE_VECTORISED float Impurity(const float* child, const float* parent,
                                 std::span<float> scratch) {
  constexpr float kTiny = 1e-20;
  const size_t outputs = scratch.size();
  for (size_t i = 0; i < outputs; ++i) {
    const float yes = child[i];
    const float no = child[outputs + i];
    const float other_yes = std::abs(parent[i] - yes);
    const float other_no = std::abs(parent[outputs + i] - no);
    scratch[i] =
        yes * no / (yes + no + kTiny) + other_yes * other_no / (other_yes + other_no + kTiny);
  }
  return outputs == 1 ? scratch[0] : Sum(scratch);
}

// For a node with fewer rows than this, reading its rows is faster than searching the candidate
// columns. It is 0 for mostly dense features, whose columns need no search.
size_t FewRows(const ForestInput& input) {
  const size_t rows = input.columns.columns;
  const size_t columns = input.columns.rows();
  return 2 * input.columns.values.size() < rows * columns ? rows * input.candidates / columns : 0;
}

class TreeBuilder {
 public:
  TreeBuilder(const ForestInput& input, Random random)
      : input_(input),
        outputs_(input.rates.size()),
        random_(random),
        draws_(input.columns.columns),
        node_of_(draws_.size(), kNoNode),
        order_(input.columns.rows()),
        scratch_(outputs_) {
    std::iota(order_.begin(), order_.end(), 0);
    for (size_t i = 0; i < draws_.size(); ++i) ++draws_[random_.Below(draws_.size())];
    for (uint32_t row = 0; row < draws_.size(); ++row) {
      if (draws_[row] > 0) rows_.push_back(row);
    }
  }

  Tree Grow() && {
    std::vector<Pending> pending = {{rows_, 0, kNoNode}};
    while (!pending.empty()) {
      const auto [rows, depth, parent] = pending.back();
      pending.pop_back();
      node_ = tree_.nodes.size();
      if (parent != kNoNode) tree_.nodes[parent].link = node_ - parent;
      Enter(rows);
      const std::optional<Split> split = depth < input_.max_depth ? Choose(rows) : std::nullopt;
      if (!split) {
        AddLeaf();
        continue;
      }
      tree_.nodes.push_back({split->column, split->threshold, 0});
      const size_t staying = Partition(rows, *split);
      pending.push_back({rows.subspan(staying), depth + 1, node_});
      pending.push_back({rows.first(staying), depth + 1, kNoNode});
    }
    return std::move(tree_);
  }

 private:
  static constexpr uint32_t kNoNode = UINT32_MAX;
  static constexpr uint32_t kNoCandidate = UINT32_MAX;

  struct Pending {
    std::span<uint32_t> rows;
    uint32_t depth;
    uint32_t parent;  // The parent whose `link` must point to this node, or kNoNode.
  };
  struct Split {
    uint32_t column;
    float threshold;
    float impurity;
  };
  struct Entry {
    float value;
    uint32_t row;
  };

  void Count(uint32_t row, std::vector<float>& sums) const {
    AddMultiple(draws_[row], &input_.label_weights[row * sums.size()], sums);
  }

  void Enter(std::span<const uint32_t> rows) {
    totals_.assign(2 * outputs_, 0);
    for (const uint32_t row : rows) {
      node_of_[row] = node_;
      Count(row, totals_);
    }
  }

  void AddLeaf() {
    const uint32_t prediction = tree_.predictions.size() / outputs_;
    tree_.nodes.push_back({TreeNode::kLeaf, 0, prediction});
    for (size_t i = 0; i < outputs_; ++i) {
      tree_.predictions.push_back(
          PositiveShare(totals_[i], totals_[outputs_ + i], input_.rates[i]));
    }
  }

  // Returns the best split among some random columns. If none of them splits the rows, it tries
  // more columns.
  std::optional<Split> Choose(std::span<const uint32_t> rows) {
    bool pure = true;
    for (size_t i = 0; i < outputs_; ++i) pure &= totals_[i] == 0 || totals_[outputs_ + i] == 0;
    if (pure || rows.size() < 2 * size_t{input_.min_leaf}) return std::nullopt;
    for (uint32_t i = 0; i < candidates_.size(); ++i) random_.DrawInto(order_, i);
    const bool by_rows = rows.size() < few_rows_;
    if (by_rows) GatherCandidates(rows);
    std::optional<Split> best;
    for (uint32_t i = 0; i < order_.size() && (i < candidates_.size() || !best); ++i) {
      if (i >= candidates_.size()) random_.DrawInto(order_, i);
      const std::span<Entry> entries =
          by_rows && i < candidates_.size() ? candidates_[i] : Gather(order_[i], rows);
      if (!entries.empty()) Consider(order_[i], entries, rows.size(), best);
    }
    return best;
  }

  // Fills candidates_ by one pass over the rows' own entries.
  void GatherCandidates(std::span<const uint32_t> rows) {
    for (uint32_t i = 0; i < candidates_.size(); ++i) {
      candidates_[i].clear();
      place_of_[order_[i]] = i;
    }
    for (const uint32_t row : rows) {
      sdk::ForEntries(input_.rows, row, [&](uint32_t column, float value) {
        if (place_of_[column] != kNoCandidate && value != 0) [[unlikely]]
          candidates_[place_of_[column]].push_back({value, row});
      });
    }
    for (uint32_t i = 0; i < candidates_.size(); ++i) place_of_[order_[i]] = kNoCandidate;
  }

  // Returns a column's nonzero values in the node's rows. It scans the column or searches it for
  // each row, whichever is cheaper.
  std::span<Entry> Gather(uint32_t column, std::span<const uint32_t> rows) {
    const sdk::BlockRow nonzeros = input_.columns.Row(column);
    size_t count = 0;
    if (nonzeros.size == draws_.size()) {
      for (const uint32_t row : rows) entries_[count++] = {nonzeros.values[row], row};
    } else if (nonzeros.size < 4 * rows.size() * std::bit_width(nonzeros.size)) {
      for (size_t i = 0; i < nonzeros.size; ++i) {
        entries_[count] = {nonzeros.values[i], nonzeros.indices[i]};
        count += node_of_[nonzeros.indices[i]] == node_;
      }
    } else {
      const std::span<const uint32_t> indices(nonzeros.indices, nonzeros.size);
      for (const uint32_t row : rows) {
        const size_t i = std::ranges::lower_bound(indices, row) - indices.begin();
        if (i < indices.size() && indices[i] == row) entries_[count++] = {nonzeros.values[i], row};
      }
    }
    return {entries_.data(), count};
  }

  // Tries each threshold of a column, and updates `best`. It works inwards from the lowest and from
  // the highest value, so it never has to visit the zeros.
  void Consider(uint32_t column, std::span<Entry> entries, size_t rows,
                std::optional<Split>& best) {
    std::ranges::sort(entries, {}, &Entry::value);
    const size_t negatives =
        std::ranges::partition_point(entries, [](Entry each) { return each.value < 0; }) -
        entries.begin();
    const bool has_zeros = entries.size() < rows;
    const auto sweep = [&](auto from, size_t count) {
      child_totals_.assign(2 * outputs_, 0);
      for (size_t i = 0; i < count && rows - i > input_.min_leaf; ++i) {
        Count(from[i].row, child_totals_);
        const float next = i + 1 == count && has_zeros ? 0 : from[i + 1].value;
        if (next == from[i].value || i + 1 < input_.min_leaf) continue;
        const float impurity = Impurity(child_totals_.data(), totals_.data(), scratch_);
        if (best && impurity >= best->impurity) continue;
        best = {column, Between(next, from[i].value), impurity};
      }
    };
    sweep(entries.begin(), negatives);
    sweep(entries.rbegin(), entries.size() - negatives);
  }

  // A threshold that one value is above and the other is not, even if they are adjacent floats.
  static float Between(float one, float other) {
    const float middle = std::midpoint(one, other);
    return middle < std::max(one, other) ? middle : std::min(one, other);
  }

  // Moves to the front the rows that go to the same child as a value of 0, and returns their
  // number.
  size_t Partition(std::span<uint32_t> rows, const Split& split) {
    for (const auto [value, row] : Gather(split.column, rows)) {
      if ((value > split.threshold) != (0 > split.threshold)) node_of_[row] = kNoNode;
    }
    const auto stays = [&](uint32_t row) { return node_of_[row] == node_; };
    return std::partition(rows.begin(), rows.end(), stays) - rows.begin();
  }

  const ForestInput& input_;
  const size_t outputs_;
  Random random_;
  std::vector<float> draws_;       // How often the sample holds each row.
  std::vector<uint32_t> rows_;     // The sample's distinct rows; those of a node are adjacent.
  std::vector<uint32_t> node_of_;  // The last node that each row entered.
  std::vector<uint32_t> order_;    // The columns, shuffled as they are drawn.
  uint32_t node_ = 0;
  std::vector<float> totals_;  // The summed label weights of the current node.
  std::vector<float> child_totals_;
  std::vector<float> scratch_;
  std::vector<Entry> entries_ = std::vector<Entry>(draws_.size() + 1);
  // For a small node: the result of Gather for each candidate column, and each column's index among
  // the candidates.
  std::vector<std::vector<Entry>> candidates_{std::min<size_t>(input_.candidates, order_.size())};
  std::vector<uint32_t> place_of_ = std::vector(order_.size(), kNoCandidate);
  const size_t few_rows_ = FewRows(input_);
  Tree tree_;
};

}  // namespace

Tree GrowTree(const ForestInput& input, Random random) { return TreeBuilder(input, random).Grow(); }

}  // namespace maitre::plugins
