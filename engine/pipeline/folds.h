#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace maitre {

struct Fold {
  std::vector<uint32_t> held;
  std::vector<uint32_t> rest;
};

// Assigns rows to folds round-robin. Each run of `together` consecutive rows goes to one fold, so
// there are fewer than `count` folds if there are fewer runs.
inline std::vector<Fold> DealFolds(size_t rows, size_t count, size_t together = 1) {
  std::vector<Fold> folds(std::min(count, (rows + together - 1) / together));
  for (size_t i = 0; i < folds.size(); ++i) {
    for (uint32_t row = 0; row < rows; ++row) {
      (row / together % folds.size() == i ? folds[i].held : folds[i].rest).push_back(row);
    }
  }
  return folds;
}

}  // namespace maitre
