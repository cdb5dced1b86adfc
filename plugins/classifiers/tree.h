// One decision tree of a random forest, for all outputs at once.
#pragma once

#include <cstdint>
#include <vector>

#include "plugins/algebra/products.h"
#include "plugins/algebra/random.h"

namespace maitre::plugins {

// A node of a tree that is stored in an array. The child for a value of 0 comes right after its
// parent, so a sparse row mostly reads the nodes in order.
struct TreeNode {
  static constexpr uint32_t kLeaf = UINT32_MAX;

  uint32_t column;  // Or kLeaf.
  // A value takes the next node if it is on the same side of this as 0, and otherwise the far
  // child.
  float threshold;
  uint32_t link;  // The offset of the far child or, in a leaf, the index of its prediction.
};

struct Tree {
  std::vector<TreeNode> nodes;
  std::vector<float> predictions;  // leaves x outputs: the share of positive labels.
};

// What all the trees of a forest learn from.
struct ForestInput {
  Blocks rows;                       // The features.
  SparseMatrix columns;              // The same, transposed.
  std::vector<float> label_weights;  // See LabelWeights.
  std::vector<float> rates;          // For each output: the answer where a leaf knows no label.
  uint32_t candidates;               // How many columns a split chooses among.
  uint32_t min_leaf;                 // In distinct rows.
  uint32_t max_depth;
};

// Grows a tree on a bootstrap sample, by the Gini impurity summed over the outputs.
Tree GrowTree(const ForestInput& input, Random random);

}  // namespace maitre::plugins
