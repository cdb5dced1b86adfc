// Products of feature blocks with dense matrices. Each row of a result is computed by itself, in a
// fixed order, so it is the same in any batch and on any number of threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "maitre/call.h"

namespace maitre::plugins {

// Blocks that stand side by side, as one matrix.
using Blocks = std::span<const MaitreBlock>;

// Runs task(first, count) in parallel on batches of up to `batch` items, which cover 0 to `total`.
template <typename Task>
void ForBatches(const sdk::Call& call, size_t total, size_t batch, const Task& task) {
  call.ForEach((total + batch - 1) / batch,
               [&](size_t i) { task(i * batch, std::min(batch, total - i * batch)); });
}

// A sparse matrix that owns its entries.
struct SparseMatrix {
  uint32_t columns = 0;
  std::vector<uint64_t> starts = {0};
  std::vector<uint32_t> indices;
  std::vector<float> values;

  uint32_t rows() const { return starts.size() - 1; }
  MaitreBlock View() const {
    return {rows(), columns, nullptr, starts.data(), indices.data(), values.data()};
  }
  sdk::BlockRow Row(size_t row) const { return sdk::RowOf(View(), row); }

  // A matrix is built entry by entry, and row by row.
  void Add(uint32_t column, float value) {
    indices.push_back(column);
    values.push_back(value);
  }
  void EndRow() { starts.push_back(values.size()); }
  void Clear() {
    starts.resize(1);
    indices.clear();
    values.clear();
  }

  template <typename State>
  void Transfer(State& state) {
    state(columns, starts, values);
    if (columns > UINT16_MAX) return state(indices);
    std::vector<uint16_t> narrow(indices.begin(), indices.end());
    state(narrow);
    if (state.loading()) indices.assign(narrow.begin(), narrow.end());
  }
};

// Each row of the result is sorted by column, and has no explicit zeros.
SparseMatrix Transpose(const sdk::Call& call, Blocks blocks);

// out += blocks * right, where `right` and `out` have `width` values in each row.
void AddProduct(const sdk::Call& call, Blocks blocks, const float* right, size_t width, float* out);

// out += row * right, where `right` has out.size() values in each row.
void AddRowProduct(const sdk::BlockRow& row, const float* right, std::span<float> out);
void AddRowProduct(Blocks blocks, size_t row, const float* right, std::span<float> out);

// out += row' * right, where `right` and each row of `out` have the same multiple of 8 values.
void AddOuterProduct(Blocks blocks, size_t row, std::span<const float> right, float* out);

// out += scale * values.
void AddMultiple(float scale, const float* values, std::span<float> out);

float Sum(std::span<const float> values);
float Dot(const float* left, const float* right, size_t size);

// The mean of a column's values, and of their squares.
struct Moments {
  double mean = 0;
  double square = 0;

  double variance() const { return std::max(0.0, square - mean * mean); }
};
std::vector<Moments> ColumnMoments(Blocks blocks);

// The sum of the columns' variances: the mean squared distance of the rows from their mean.
double TotalVariance(Blocks blocks);

}  // namespace maitre::plugins
