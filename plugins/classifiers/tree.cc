#include "plugins/classifiers/tree.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <span>

#include "plugins/algebra/tallies.h"
#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

// The Gini impurity of two children, each times its weight, from the tallies of one child and of
// their parent. `scratch` has a value for each output.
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

// A node with fewer rows than this holds fewer entries than the columns that it tries. Columns that
// are mostly full need no search, and are always quicker.
size_t FewRows(const Nursery& nursery) {
  const size_t rows = nursery.columns.columns;
  const size_t columns = nursery.columns.rows();
  return 2 * nursery.columns.values.size() < rows * columns ? rows * nursery.tries / columns : 0;
}

class Grower {
 public:
  Grower(const Nursery& nursery, Random random)
      : nursery_(nursery),
        outputs_(nursery.rates.size()),
        random_(random),
        draws_(nursery.columns.columns),
        node_of_(draws_.size(), kNoNode),
        order_(nursery.columns.rows()),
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
      const std::optional<Split> split = depth < nursery_.max_depth ? Choose(rows) : std::nullopt;
      if (!split) {
        AddLeaf();
        continue;
      }
      tree_.nodes.push_back({split->column, split->threshold, 0});
      const size_t staying = Part(rows, *split);
      pending.push_back({rows.subspan(staying), depth + 1, node_});
      pending.push_back({rows.first(staying), depth + 1, kNoNode});
    }
    return std::move(tree_);
  }

 private:
  static constexpr uint32_t kNoNode = UINT32_MAX;
  static constexpr uint32_t kUntried = UINT32_MAX;

  struct Pending {
    std::span<uint32_t> rows;
    uint32_t depth;
    uint32_t parent;  // If it must link to this node.
  };
  struct Split {
    uint32_t column;
    float threshold;
    float impurity;
  };
  struct Held {
    float value;
    uint32_t row;
  };

  void Count(uint32_t row, std::vector<float>& sums) const {
    AddMultiple(draws_[row], &nursery_.tallies[row * sums.size()], sums);
  }

  void Enter(std::span<const uint32_t> rows) {
    totals_.assign(2 * outputs_, 0);
    for (const uint32_t row : rows) {
      node_of_[row] = node_;
      Count(row, totals_);
    }
  }

  void AddLeaf() {
    const uint32_t answer = tree_.answers.size() / outputs_;
    tree_.nodes.push_back({TreeNode::kLeaf, 0, answer});
    for (size_t i = 0; i < outputs_; ++i) {
      tree_.answers.push_back(ShareOfYes(totals_[i], totals_[outputs_ + i], nursery_.rates[i]));
    }
  }

  // The best split among some random columns. While none of them parts the rows, it tries more.
  std::optional<Split> Choose(std::span<const uint32_t> rows) {
    bool pure = true;
    for (size_t i = 0; i < outputs_; ++i) pure &= totals_[i] == 0 || totals_[outputs_ + i] == 0;
    if (pure || rows.size() < 2 * size_t{nursery_.min_leaf}) return std::nullopt;
    const auto draw = [&](uint32_t i) {
      std::swap(order_[i], order_[i + random_.Below(order_.size() - i)]);
    };
    for (uint32_t i = 0; i < tried_.size(); ++i) draw(i);
    const bool by_rows = rows.size() < few_rows_;
    if (by_rows) GatherTried(rows);
    std::optional<Split> best;
    for (uint32_t i = 0; i < order_.size() && (i < tried_.size() || !best); ++i) {
      if (i >= tried_.size()) draw(i);
      const std::span<Held> held =
          by_rows && i < tried_.size() ? tried_[i] : Gather(order_[i], rows);
      if (!held.empty()) Consider(order_[i], held, rows.size(), best);
    }
    return best;
  }

  // Fills tried_ by one pass over the rows' own entries.
  void GatherTried(std::span<const uint32_t> rows) {
    for (uint32_t i = 0; i < tried_.size(); ++i) {
      tried_[i].clear();
      place_of_[order_[i]] = i;
    }
    for (const uint32_t row : rows) {
      sdk::ForEntries(nursery_.rows, row, [&](uint32_t column, float value) {
        if (place_of_[column] != kUntried && value != 0) [[unlikely]]
          tried_[place_of_[column]].push_back({value, row});
      });
    }
    for (uint32_t i = 0; i < tried_.size(); ++i) place_of_[order_[i]] = kUntried;
  }

  // A column's values other than 0 in the node's rows, by a scan or by searches, whichever is less.
  std::span<Held> Gather(uint32_t column, std::span<const uint32_t> rows) {
    const sdk::BlockRow holders = nursery_.columns.Row(column);
    size_t count = 0;
    if (holders.size == draws_.size()) {
      for (const uint32_t row : rows) held_[count++] = {holders.values[row], row};
    } else if (holders.size < 4 * rows.size() * std::bit_width(holders.size)) {
      for (size_t i = 0; i < holders.size; ++i) {
        held_[count] = {holders.values[i], holders.indices[i]};
        count += node_of_[holders.indices[i]] == node_;
      }
    } else {
      const std::span<const uint32_t> indices(holders.indices, holders.size);
      for (const uint32_t row : rows) {
        const size_t i = std::ranges::lower_bound(indices, row) - indices.begin();
        if (i < indices.size() && indices[i] == row) held_[count++] = {holders.values[i], row};
      }
    }
    return {held_.data(), count};
  }

  // Tries each threshold of a column. Working inwards from both ends leaves the zeros unread.
  void Consider(uint32_t column, std::span<Held> held, size_t rows, std::optional<Split>& best) {
    std::ranges::sort(held, {}, &Held::value);
    const size_t negatives =
        std::ranges::partition_point(held, [](Held each) { return each.value < 0; }) - held.begin();
    const bool has_zeros = held.size() < rows;
    const auto sweep = [&](auto from, size_t count) {
      parted_.assign(2 * outputs_, 0);
      for (size_t i = 0; i < count && rows - i > nursery_.min_leaf; ++i) {
        Count(from[i].row, parted_);
        const float next = i + 1 == count && has_zeros ? 0 : from[i + 1].value;
        if (next == from[i].value || i + 1 < nursery_.min_leaf) continue;
        const float impurity = Impurity(parted_.data(), totals_.data(), scratch_);
        if (best && impurity >= best->impurity) continue;
        best = {column, Between(next, from[i].value), impurity};
      }
    };
    sweep(held.begin(), negatives);
    sweep(held.rbegin(), held.size() - negatives);
  }

  // A threshold that one value is above and the other is not, even if they are adjacent floats.
  static float Between(float one, float other) {
    const float middle = std::midpoint(one, other);
    return middle < std::max(one, other) ? middle : std::min(one, other);
  }

  // Puts first the rows that go the way of 0, and gives their number.
  size_t Part(std::span<uint32_t> rows, const Split& split) {
    for (const auto [value, row] : Gather(split.column, rows)) {
      if ((value > split.threshold) != (0 > split.threshold)) node_of_[row] = kNoNode;
    }
    const auto stays = [&](uint32_t row) { return node_of_[row] == node_; };
    return std::partition(rows.begin(), rows.end(), stays) - rows.begin();
  }

  const Nursery& nursery_;
  const size_t outputs_;
  Random random_;
  std::vector<float> draws_;       // How often the sample holds each row.
  std::vector<uint32_t> rows_;     // The sample's distinct rows; those of a node are adjacent.
  std::vector<uint32_t> node_of_;  // The last node that each row entered.
  std::vector<uint32_t> order_;    // The columns, shuffled as they are drawn.
  uint32_t node_ = 0;
  std::vector<float> totals_;  // The node's tallies.
  std::vector<float> parted_;
  std::vector<float> scratch_;
  std::vector<Held> held_ = std::vector<Held>(draws_.size() + 1);
  // What Gather would give for each of the first columns in order_, and each column's place there.
  std::vector<std::vector<Held>> tried_{std::min<size_t>(nursery_.tries, order_.size())};
  std::vector<uint32_t> place_of_ = std::vector(order_.size(), kUntried);
  const size_t few_rows_ = FewRows(nursery_);
  Tree tree_;
};

}  // namespace

Tree GrowTree(const Nursery& nursery, Random random) { return Grower(nursery, random).Grow(); }

}  // namespace maitre::plugins
