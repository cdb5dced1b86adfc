#include "plugins/algebra/kernel.h"

#include <algorithm>
#include <vector>

extern "C" void openblas_set_num_threads(int threads);

namespace maitre::plugins {
namespace {

// BLAS splits work by its number of threads, which would change the rounding. So it gets one, and
// products are cut into tiles of a fixed size that run on the host's threads.
[[gnu::constructor]] void UseOneBlasThread() { openblas_set_num_threads(1); }
constexpr Eigen::Index kTile = 384;

// A feature in more than one row in this many goes through BLAS, which does about 50 times the
// work per second of the sparse loop; the sparse cost falls with the square of the share.
constexpr size_t kDenseOneIn = 8;

// How much faster BLAS is per multiplication than AddProduct, as measured on tf-idf of reviews.
constexpr size_t kBlasAdvantage = 3;

size_t TilesIn(Eigen::Index rows) { return (rows + kTile - 1) / kTile; }

}  // namespace

Kernel::Kernel(const sdk::Call& call, Blocks blocks, size_t planned_columns)
    : call_(call), blocks_(blocks), transposed_(Transpose(blocks)) {
  const size_t rows = blocks.front().rows;
  const bool cheaper = rows * rows < 2 * kBlasAdvantage * transposed_.values.size();
  if (cheaper && rows <= kMaxKernelRows && planned_columns > rows / 8) formed_ = Form();
}

Matrix Kernel::Form() const {
  const Eigen::Index rows = blocks_.front().rows;
  constexpr int kRare = -1;
  std::vector<int> slots(transposed_.rows(), kRare);
  int common_count = 0;
  for (size_t column = 0; column < slots.size(); ++column) {
    if (transposed_.Row(column).size > rows / kDenseOneIn) slots[column] = common_count++;
  }

  Matrix kernel(rows, rows);
  Matrix common(rows, common_count);
  call_.ForRanges(rows, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      common.row(row).setZero();
      float* products = kernel.row(row).setZero().data();
      sdk::ForEntries(blocks_, row, [&](uint32_t column, float value) {
        if (slots[column] != kRare) {
          common(row, slots[column]) = value;
          return;
        }
        const sdk::BlockRow others = transposed_.Row(column);
        for (size_t i = 0; i < others.size && others.indices[i] <= row; ++i) {
          products[others.indices[i]] += value * others.values[i];
        }
      });
    }
  });

  const size_t tiles = TilesIn(rows);
  call_.ForEach(tiles * tiles, [&](size_t tile) {
    const Eigen::Index top = tile / tiles * kTile;
    const Eigen::Index left = tile % tiles * kTile;
    if (left > top) return;
    const Eigen::Index height = std::min(kTile, rows - top);
    const Eigen::Index width = std::min(kTile, rows - left);
    auto lower = kernel.block(top, left, height, width);
    if (common_count > 0) {
      lower.noalias() +=
          common.middleRows(top, height) * common.middleRows(left, width).transpose();
    }
    if (left == top) {
      lower = Matrix(lower.selfadjointView<Eigen::Lower>());
    } else {
      kernel.block(left, top, width, height) = lower.transpose();
    }
  });
  return kernel;
}

Matrix Kernel::Times(const Matrix& coefficients) const {
  Matrix product = Matrix::Zero(coefficients.rows(), coefficients.cols());
  if (formed_.size() == 0) {
    AddProduct(call_, blocks_, Weights(coefficients).data(), product.cols(), product.data());
    return product;
  }
  call_.ForEach(TilesIn(product.rows()), [&](size_t tile) {
    const Eigen::Index top = tile * kTile;
    const Eigen::Index height = std::min(kTile, product.rows() - top);
    product.middleRows(top, height).noalias() += formed_.middleRows(top, height) * coefficients;
  });
  return product;
}

Matrix Kernel::Weights(const Matrix& coefficients) const {
  Matrix weights = Matrix::Zero(transposed_.rows(), coefficients.cols());
  const MaitreBlock features = transposed_.View();
  AddProduct(call_, {&features, 1}, coefficients.data(), weights.cols(), weights.data());
  return weights;
}

Eigen::RowVectorXf Kernel::Means() const {
  const Eigen::Index rows = blocks_.front().rows;
  return Weights(Matrix::Constant(rows, 1, 1.0F / rows)).transpose();
}

}  // namespace maitre::plugins
