#include "plugins/algebra/kernel.h"

extern "C" void openblas_set_num_threads(int threads);

namespace maitre::plugins {
namespace {

// BLAS splits work by its number of threads, which would change the rounding of Eigen's products.
[[gnu::constructor]] void UseOneBlasThread() { openblas_set_num_threads(1); }

// How much faster a dense product is per multiplication than a sparse one, as measured on tf-idf of
// reviews.
constexpr size_t kDenseAdvantage = 5;

// A wide dense block is multiplied this many columns at a time, to stay in the cache.
constexpr Eigen::Index kStrip = 64;

// The blocks that need a transposed copy. A last block that is wide and dense does not need one.
Blocks ToTranspose(Blocks blocks) {
  return blocks.first(blocks.size() - (blocks.size() > 1 && IsWideAndDense(blocks.back())));
}

}  // namespace

Kernel::Kernel(const sdk::Call& call, Blocks blocks, size_t planned_columns)
    : call_(call), blocks_(blocks), transposed_(Transpose(call, ToTranspose(blocks))) {
  const size_t rows = blocks.front().rows;
  const bool cheaper = rows * rows < 2 * kDenseAdvantage * transposed_.values.size();
  if (cheaper && rows <= kMaxKernelRows && planned_columns > rows / 8)
    computed_ = LowerGram(call, blocks);
}

void Kernel::AddTimes(const Matrix& coefficients, Matrix& out) const {
  if (!computed_)
    return AddProduct(call_, blocks_, Weights(coefficients).data(), out.cols(), out.data());
  ForBatches(call_, out.rows(), kTile, [&](size_t top, size_t count) {
    out.middleRows(top, count) += TileTimes(top, count, coefficients);
  });
}

Matrix Kernel::TileTimes(size_t top, size_t count, const Matrix& coefficients) const {
  const size_t end = top + count;
  const size_t below = computed_->rows() - end;
  Matrix product = computed_->block(top, 0, count, end) * coefficients.topRows(end);
  product.noalias() +=
      computed_->block(end, top, below, count).transpose() * coefficients.bottomRows(below);
  return product;
}

Matrix Kernel::Weights(const Matrix& coefficients) const {
  Matrix weights = Matrix::Zero(sdk::ColumnsOf(blocks_), coefficients.cols());
  const Eigen::Map<const Matrix> dense(blocks_.back().values, blocks_.back().rows,
                                       weights.rows() - transposed_.rows());
  ForBatches(call_, dense.cols(), kStrip, [&](size_t first, size_t count) {
    weights.middleRows(transposed_.rows() + first, count).noalias() =
        dense.middleCols(first, count).transpose() * coefficients;
  });
  const MaitreBlock features = transposed_.View();
  AddProduct(call_, {&features, 1}, coefficients.data(), weights.cols(), weights.data());
  return weights;
}

Eigen::RowVectorXf Kernel::Means() const {
  const Eigen::Index rows = blocks_.front().rows;
  return Weights(Matrix::Constant(rows, 1, 1.0F / rows)).transpose();
}

std::vector<float> Kernel::RowMeans() const {
  std::vector<float> means(blocks_.front().rows);
  AddProduct(call_, blocks_, Means().data(), 1, means.data());
  return means;
}

}  // namespace maitre::plugins
