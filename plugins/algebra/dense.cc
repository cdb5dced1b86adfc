#include "plugins/algebra/dense.h"

#include <algorithm>
#include <cstring>

namespace maitre::plugins {
namespace {

// The inner dimension is summed in blocks of this size, so that `right` stays in the cache.
constexpr size_t kDepth = 128;

struct Product {
  ConstMatrixView left;
  ConstMatrixView right;
  MatrixView out;
  float scale;
};

using Four = float __attribute__((vector_size(4 * sizeof(float))));
using Eight = float __attribute__((vector_size(8 * sizeof(float))));
using Sixteen = float __attribute__((vector_size(16 * sizeof(float))));

template <typename Vector>
constexpr size_t kWidth = sizeof(Vector) / sizeof(float);  // NOLINT(bugprone-sizeof-expression)

// Computes one tile of the result: kRows rows from `top`, and kVectors vectors of columns from
// `first`.
template <typename Vector, size_t kVectors, size_t kRows>
[[gnu::always_inline]] inline void AddTile(const Product& product, size_t top, size_t first) {
  const ConstMatrixView left = product.left.Rows(top, kRows);
  const ConstMatrixView right = product.right;
  Vector sums[kRows][kVectors] = {};
  for (size_t k = 0; k < left.columns; ++k) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kVectors; ++i) {
      Vector term;
      std::memcpy(&term, right.Row(k).data() + first + i * kWidth<Vector>, sizeof term);
#pragma GCC unroll 8
      for (size_t row = 0; row < kRows; ++row) sums[row][i] += left(row, k) * term;
    }
  }
  const MatrixView out = product.out;
  const float scale = product.scale;
#pragma GCC unroll 8
  for (size_t row = 0; row < kRows; ++row) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kVectors; ++i) {
      float* const cells = out.Row(top + row).data() + first + i * kWidth<Vector>;
      Vector result;
      std::memcpy(&result, cells, sizeof result);
      result += scale * sums[row][i];
      std::memcpy(cells, &result, sizeof result);
    }
  }
}

// Computes as many whole strips of columns as fit from `first` on. Returns the first column left.
template <typename Vector, size_t kVectors, size_t kRows>
[[gnu::always_inline]] inline size_t AddStrips(const Product& product, size_t first) {
  const size_t rows = product.out.rows;
  for (; first + kVectors * kWidth<Vector> <= product.out.columns;
       first += kVectors * kWidth<Vector>) {
    size_t top = 0;
    for (; top + kRows <= rows; top += kRows) AddTile<Vector, kVectors, kRows>(product, top, first);
    for (; top < rows; ++top) AddTile<Vector, kVectors, 1>(product, top, first);
  }
  return first;
}

[[gnu::always_inline]] inline void AddNarrowStrips(const Product& product, size_t first) {
  first = AddStrips<Four, 1, 8>(product, first);
  AddStrips<float, 1, 8>(product, first);
}

// There is one function for each vector width. Each picks tile sizes whose sums fit in the
// registers, beside one row of `right`.
void AddByFours(const Product& product) {
  AddNarrowStrips(product, AddStrips<Four, 2, 4>(product, 0));
}

#ifdef __x86_64__
[[gnu::target("avx512f,fma")]] void AddBySixteens(const Product& product) {
  size_t first = AddStrips<Sixteen, 4, 4>(product, 0);
  first = AddStrips<Sixteen, 3, 8>(product, first);
  first = AddStrips<Sixteen, 2, 8>(product, first);
  first = AddStrips<Sixteen, 1, 8>(product, first);
  AddNarrowStrips(product, AddStrips<Eight, 1, 8>(product, first));
}

[[gnu::target("avx2,fma")]] void AddByEights(const Product& product) {
  size_t first = AddStrips<Eight, 3, 4>(product, 0);
  first = AddStrips<Eight, 2, 4>(product, first);
  AddNarrowStrips(product, AddStrips<Eight, 1, 8>(product, first));
}
#endif

template <void (*kAdd)(const Product&)>
void AddInBlocks(ConstMatrixView left, ConstMatrixView right, MatrixView out, float scale) {
  for (size_t k = 0; k < left.columns; k += kDepth) {
    const size_t depth = std::min(kDepth, left.columns - k);
    kAdd({left.Columns(k, depth), right.Rows(k, depth), out, scale});
  }
}

}  // namespace

std::vector<DenseProduct> SupportedProducts() {
  std::vector<DenseProduct> products = {AddInBlocks<AddByFours>};
#ifdef __x86_64__
  if (!__builtin_cpu_supports("fma")) return products;
  if (__builtin_cpu_supports("avx2")) products.push_back(AddInBlocks<AddByEights>);
  if (__builtin_cpu_supports("avx512f")) products.push_back(AddInBlocks<AddBySixteens>);
#endif
  return products;
}

void AddProduct(ConstMatrixView left, ConstMatrixView right, MatrixView out, float scale) {
  static const DenseProduct widest = SupportedProducts().back();
  widest(left, right, out, scale);
}

void Copy(ConstMatrixView from, MatrixView to) {
  for (size_t row = 0; row < from.rows; ++row) {
    const std::span<float> cells = to.Row(row);
    for (size_t column = 0; column < from.columns; ++column) cells[column] = from(row, column);
  }
}

void SetZero(MatrixView view) {
  for (size_t row = 0; row < view.rows; ++row) std::ranges::fill(view.Row(row), 0);
}

}  // namespace maitre::plugins
