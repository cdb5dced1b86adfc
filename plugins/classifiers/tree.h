// One decision tree of a random forest, for all outputs at once.
#pragma once

#include <cstdint>
#include <vector>

#include "plugins/algebra/products.h"
#include "plugins/algebra/random.h"

namespace maitre::plugins {

// The child that a value of 0 leads to comes straight after its parent, so a sparse row mostly
// reads nodes in order.
struct TreeNode {
  static constexpr uint32_t kLeaf = UINT32_MAX;

  uint32_t column;  // Or kLeaf.
  float threshold;  // A row is parted from 0 if one of them is above this and the other is not.
  uint32_t link;    // How far on the other child is or, in a leaf, the number of its answer.
};

struct Tree {
  std::vector<TreeNode> nodes;
  std::vector<float> answers;  // leaves x outputs: the share that says yes.
};

// What all the trees of a forest learn from.
struct Nursery {
  Blocks rows;                 // The features.
  SparseMatrix columns;        // The same, transposed.
  std::vector<float> tallies;  // See Tallies.
  std::vector<float> rates;    // For each output: the answer where a leaf knows no label.
  uint32_t tries;              // How many columns a split chooses among.
  uint32_t min_leaf;           // In distinct rows.
  uint32_t max_depth;
};

// Grows a tree on a bootstrap sample, by the Gini impurity summed over the outputs.
Tree GrowTree(const Nursery& nursery, Random random);

}  // namespace maitre::plugins
