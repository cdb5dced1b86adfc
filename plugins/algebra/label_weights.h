#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "maitre/abi.h"

namespace maitre::plugins {

// The weight of the label at a position in labels.values; 0 if it is unknown.
inline float WeightAt(const MaitreLabels& labels, size_t at) {
  return std::isnan(labels.values[at]) ? 0 : labels.weights != nullptr ? labels.weights[at] : 1;
}

// The labels' weights, in a form that can be summed over any set of rows. Each row has 2 * outputs
// values: its weight for each output whose label is 1, and then for each whose label is 0.
inline std::vector<float> LabelWeights(const MaitreLabels& labels) {
  const size_t outputs = labels.outputs;
  std::vector<float> label_weights(2 * outputs * labels.rows);
  for (size_t row = 0, at = 0; row < labels.rows; ++row) {
    for (size_t output = 0; output < outputs; ++output, ++at) {
      const bool no = labels.values[at] != 1;
      label_weights[(2 * row + no) * outputs + output] = WeightAt(labels, at);
    }
  }
  return label_weights;
}

// The sum of each column of a matrix with `width` values in each row.
inline std::vector<float> ColumnSums(const std::vector<float>& matrix, size_t width) {
  std::vector<double> sums(width);
  for (size_t start = 0; start < matrix.size(); start += width) {
    for (size_t i = 0; i < width; ++i) sums[i] += matrix[start + i];
  }
  return {sums.begin(), sums.end()};
}

// The share of the weight that is on positive labels, or `if_none` if there is no weight.
inline float PositiveShare(float yes, float no, float if_none) {
  return yes + no > 0 ? yes / (yes + no) : if_none;
}

// The weighted share of positive labels for each output, from the result of LabelWeights.
inline std::vector<float> BaseRates(const std::vector<float>& label_weights, size_t outputs) {
  const std::vector<float> all = ColumnSums(label_weights, 2 * outputs);
  std::vector<float> rates(outputs);
  for (size_t i = 0; i < outputs; ++i) rates[i] = PositiveShare(all[i], all[outputs + i], 0.5);
  return rates;
}

}  // namespace maitre::plugins
