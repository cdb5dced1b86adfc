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

// Labels in a form that can be summed over any set of rows. Each row has 2 * outputs values: the
// weight that says yes to each output, then the weight that says no.
inline std::vector<float> Tallies(const MaitreLabels& labels) {
  const size_t outputs = labels.outputs;
  std::vector<float> tallies(2 * outputs * labels.rows);
  for (size_t row = 0, at = 0; row < labels.rows; ++row) {
    for (size_t output = 0; output < outputs; ++output, ++at) {
      const bool no = labels.values[at] != 1;
      tallies[(2 * row + no) * outputs + output] = WeightAt(labels, at);
    }
  }
  return tallies;
}

// The sum of each column of a matrix with `width` values in each row.
inline std::vector<float> ColumnSums(const std::vector<float>& matrix, size_t width) {
  std::vector<double> sums(width);
  for (size_t start = 0; start < matrix.size(); start += width) {
    for (size_t i = 0; i < width; ++i) sums[i] += matrix[start + i];
  }
  return {sums.begin(), sums.end()};
}

// The share of the weight that says yes.
inline float ShareOfYes(float yes, float no, float if_none) {
  return yes + no > 0 ? yes / (yes + no) : if_none;
}

// Each output's share of yes over all rows.
inline std::vector<float> BaseRates(const std::vector<float>& tallies, size_t outputs) {
  const std::vector<float> all = ColumnSums(tallies, 2 * outputs);
  std::vector<float> rates(outputs);
  for (size_t i = 0; i < outputs; ++i) rates[i] = ShareOfYes(all[i], all[outputs + i], 0.5);
  return rates;
}

}  // namespace maitre::plugins
