#include "plugins/algebra/kernel.h"

#include <algorithm>
#include <array>

extern "C" void openblas_set_num_threads(int threads);

namespace maitre::plugins {
namespace {

// BLAS splits work by its number of threads, which would change the rounding of Eigen's products.
[[gnu::constructor]] void UseOneBlasThread() { openblas_set_num_threads(1); }

// How much faster a dense product is per multiplication than a sparse one, as measured on tf-idf of
// reviews.
constexpr size_t kDenseAdvantage = 5;

// Coefficients are multiplied by the features this many columns at a time, to stay in the cache.
constexpr Eigen::Index kStrip = 64;

// The blocks that need a transposed copy. A last block that is wide and dense does not need one.
Blocks ToTranspose(Blocks blocks) {
  const MaitreBlock& last = blocks.back();
  const bool plain = last.starts == nullptr && last.row_index == nullptr;
  return blocks.first(blocks.size() - (blocks.size() > 1 && plain && last.columns >= kStrip));
}

}  // namespace

Kernel::Kernel(const sdk::Call& call, Blocks blocks, size_t planned_columns)
    : call_(call), blocks_(blocks), transposed_(Transpose(call, ToTranspose(blocks))) {
  const size_t rows = blocks.front().rows;
  const bool cheaper = rows * rows < 2 * kDenseAdvantage * transposed_.values.size();
  if (cheaper && rows <= kMaxKernelRows && planned_columns > rows / 8)
    computed_ = SymmetricMatrix::Gram(call, blocks);
}

void Kernel::AddTimes(const Matrix& coefficients, Matrix& out) const {
  if (computed_) return computed_->AddTimes(call_, ViewOf(coefficients), ViewOf(out));
  AddProduct(call_, blocks_, Weights(coefficients).data(), out.cols(), out.data());
}

Matrix Kernel::Weights(const Matrix& coefficients) const {
  Matrix weights = Matrix::Zero(sdk::ColumnsOf(blocks_), coefficients.cols());
  const ConstMatrixView dense = {blocks_.back().values, blocks_.back().rows,
                                 static_cast<size_t>(weights.rows() - transposed_.rows())};
  call_.ForEach((dense.columns + kStrip - 1) / kStrip, [&](size_t i) {
    const size_t count = std::min<size_t>(kStrip, dense.columns - i * kStrip);
    AddProduct(dense.Columns(i * kStrip, count).Transposed(), ViewOf(coefficients),
               ViewOf(weights).Rows(transposed_.rows() + i * kStrip, count));
  });
  const MaitreBlock features = transposed_.View();
  if (weights.cols() <= kStrip) {
    AddProduct(call_, {&features, 1}, coefficients.data(), weights.cols(), weights.data());
    return weights;
  }
  DenseMatrix strip(coefficients.rows(), kStrip);
  for (Eigen::Index first = 0; first < weights.cols(); first += kStrip) {
    const size_t width = std::min(kStrip, weights.cols() - first);
    call_.ForRanges(coefficients.rows(), [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row)
        std::copy_n(&coefficients(row, first), width, strip.view().Row(row).data());
    });
    call_.ForRanges(transposed_.rows(), [&](size_t begin, size_t end) {
      for (size_t feature = begin; feature < end; ++feature) {
        std::array<float, kStrip> sums = {};
        AddRowProduct(transposed_.Row(feature), strip.view().data, sums);
        std::copy_n(sums.begin(), width, &weights(feature, first));
      }
    });
  }
  return weights;
}

Eigen::RowVectorXf Kernel::Means() const {
  const Eigen::Index rows = blocks_.front().rows;
  return Weights(Matrix::Constant(rows, 1, 1.0F / rows)).transpose();
}

std::vector<float> Kernel::RowMeans() const {
  if (computed_) return computed_->RowMeans(call_);
  std::vector<float> means(blocks_.front().rows);
  AddProduct(call_, blocks_, Means().data(), 1, means.data());
  return means;
}

}  // namespace maitre::plugins
