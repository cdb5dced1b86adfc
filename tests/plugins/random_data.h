#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <string>

#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {

// Sparse features, some common and some rare, and labels that follow them loosely.
struct Data {
  Data(uint32_t rows, uint32_t columns, uint32_t outputs) {
    std::mt19937 random(rows + columns);
    features = {.rows = rows, .columns = columns, .starts = {0}};
    labels.values = Block::Dense(rows, outputs);
    for (uint32_t row = 0; row < rows; ++row) {
      for (uint32_t column = 0; column < columns; ++column) {
        if (random() % (2 + column / 4) != 0) continue;
        features.indices.push_back(column);
        features.values.push_back(0.1F * (1 + random() % 9));
        if (random() % 3 == 0) labels.values.Row(row)[column % outputs] = 1;
      }
      features.starts.push_back(features.values.size());
    }
  }

  Block Scores(const std::string& step) const {
    Instance instance = Make(step);
    Ok(instance.Fit({.blocks = {features.View()}, .labels = &labels}, {}));
    return Ok(instance.Apply({.blocks = {features.View()}}, {}));
  }

  // Gives the labels unequal weights, and makes some unknown.
  Data& WithWeightsAndGaps() {
    for (size_t cell = 0; cell < labels.values.values.size(); ++cell) {
      labels.weights.push_back(1 + cell % 3);
      if (cell % 11 == 0) labels.values.values[cell] = NAN;
      if (cell % 13 == 0) labels.values.values[cell] = 1;
    }
    return *this;
  }

  // Makes the outputs classes.
  Data& WithClasses() {
    for (size_t row = 0; row < labels.rows(); ++row) {
      const absl::Span<float> values = labels.values.Row(row);
      labels.classes.push_back(std::ranges::max_element(values) - values.begin());
      std::ranges::fill(values, 0);
      values[labels.classes.back()] = 1;
    }
    return *this;
  }

  double At(size_t row, uint32_t column) const {
    for (size_t at = features.starts[row]; at < features.starts[row + 1]; ++at) {
      if (features.indices[at] == column) return features.values[at];
    }
    return 0;
  }

  // The weight with which a row has this label: 0 if it has the other, or none.
  double Weight(size_t row, size_t output, float label) const {
    const size_t cell = row * labels.outputs() + output;
    return labels.values.values[cell] != label ? 0
           : labels.weights.empty()            ? 1
                                               : labels.weights[cell];
  }

  Block features;
  Labels labels;
};

}  // namespace maitre
