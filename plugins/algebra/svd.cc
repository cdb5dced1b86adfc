// This does not use Spectra, whose Lanczos method reads the data once for each vector. Reading it
// once for 32 vectors saves a fifth of a whole training of the default model of hours.
// docs/performance.md has the measurements.
#include "plugins/algebra/svd.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <limits>

#include "maitre/hash.h"
#include "plugins/algebra/matrix.h"
#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

// Oversampling: at least this many extra vectors are iterated, so that the last wanted ones
// converge too.
constexpr Eigen::Index kSpareDirections = 10;
// An eigenvalue below this share of the largest is treated as rounding error.
constexpr float kMinEigenvalue = 1e-6;
// This share of a Gram matrix's trace is added to its diagonal. It keeps the matrix positive
// definite when the data has low rank.
constexpr double kShift = 1e-13;

using Solver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;
constexpr Eigen::Index kStrip = Strip::kWidth;

// A pass splits the rows into parts, each with its own table of sums. Merging the tables takes
// time, so a part has at least this many entries for each row of its table.
constexpr size_t kEntriesPerSum = 200;
constexpr size_t kMaxParts = 8;
constexpr Eigen::Index kTileRows = 512;

Eigen::Index StripsFor(Eigen::Index width) { return (width + kStrip - 1) / kStrip; }

Strips StripsOf(const Matrix& matrix) {
  return InStrips({matrix.data(), static_cast<size_t>(matrix.size())}, matrix.cols());
}

// The product of one row of the data and one strip of directions.
[[gnu::always_inline]] inline Strip RowTimes(Blocks data, size_t row, const Strip* directions) {
  Strip sums = {};
  for (const MaitreBlock& block : data) {
    const sdk::BlockRow entries = sdk::RowOf(block, row);
    for (size_t entry = 0; entry < entries.size; ++entry) {
      const float* strip = directions[entries.column(entry)].values;
      const float value = entries.values[entry];
#pragma GCC unroll 32
      for (Eigen::Index i = 0; i < kStrip; ++i) sums.values[i] += value * strip[i];
    }
    directions += block.columns;
  }
  return sums;
}

// sums += X' * X * basis, where X is the rows of `data` from `begin` to `end`. It repeats the loops
// of AddRowProduct and AddOuterProduct, because calling them makes the SVD of short rows 15%
// slower.
MAITRE_VECTORISED void AddPass(Blocks data, size_t begin, size_t end, const Strip* basis,
                               Strip* sums) {
  for (size_t row = begin; row < end; ++row) {
    const Strip projected = RowTimes(data, row, basis);
    Strip* of_block = sums;
    for (const MaitreBlock& block : data) {
      const sdk::BlockRow entries = sdk::RowOf(block, row);
      for (size_t entry = 0; entry < entries.size; ++entry) {
        float* strip = of_block[entries.column(entry)].values;
        const float value = entries.values[entry];
#pragma GCC unroll 32
        for (Eigen::Index i = 0; i < kStrip; ++i) strip[i] += value * projected.values[i];
      }
      of_block += block.columns;
    }
  }
}

size_t TilesOf(const Matrix& tall) { return (tall.rows() + kTileRows - 1) / kTileRows; }

template <typename Tall>
auto Tile(Tall& tall, Eigen::Index tile) {
  return tall.middleRows(tile * kTileRows, std::min(kTileRows, tall.rows() - tile * kTileRows));
}

// Subspace iteration on X' * X, for a matrix X with at least as many rows as columns.
class Subspace {
 public:
  Subspace(const sdk::Call& call, Blocks data)
      : call_(call), data_(data), rows_(data.front().rows), columns_(sdk::ColumnsOf(data)) {
    std::vector<size_t> entries = {0};
    for (Eigen::Index row = 0; row < rows_; ++row) {
      entries.push_back(entries.back());
      for (const MaitreBlock& block : data) entries.back() += sdk::RowOf(block, row).size;
    }
    const size_t parts =
        std::clamp<size_t>(entries.back() / (kEntriesPerSum * columns_), 1, kMaxParts);
    for (size_t part = 0; part < parts; ++part) {
      starts_.push_back(std::ranges::lower_bound(entries, entries.back() * part / parts) -
                        entries.begin());
    }
    starts_.push_back(rows_);
  }

  // The top right singular vectors of X, as columns x count.
  Matrix RightVectors(int count, int iterations) const {
    const Approximation found = Iterate(count, iterations);
    // The image is one iteration more accurate than the basis.
    Matrix vectors = Times(found.image, found.rotation);
    Orthonormalise(vectors);
    return vectors;
  }

  // The top left singular vectors of X, as rows x count: X * v / sigma.
  Matrix LeftVectors(int count, int iterations) const {
    const Approximation found = Iterate(count, iterations);
    const Matrix right = Times(
        found.basis, found.rotation * found.eigenvalues.cwiseSqrt().cwiseInverse().asDiagonal());
    Matrix left(rows_, count);
    Project(call_, data_, StripsOf(right), count, left.data());
    return left;
  }

 private:
  struct Approximation {
    Matrix basis;                 // Orthonormal.
    Matrix image;                 // (X' * X - offset) * basis.
    Matrix rotation;              // basis * rotation gives the singular vectors.
    Eigen::VectorXf eigenvalues;  // The squared singular values, or 1 for a vector of zeros.
  };

  // Each pass multiplies the basis by X' * X - offset. The offset is half of the smallest
  // eigenvalue within the basis, which makes the unwanted eigenvectors decay about twice as fast.
  // Subtracting a multiple of the previous basis (Chebyshev acceleration) speeds that up again.
  Approximation Iterate(int count, int iterations) const {
    const Eigen::Index width =
        std::min<Eigen::Index>(columns_, StripsFor(count + kSpareDirections) * kStrip);
    Matrix basis = Matrix::Identity(columns_, width);
    double offset = 0;
    if (width < basis.rows()) {
      for (Eigen::Index i = 0; i < basis.size(); ++i)
        basis.data()[i] = static_cast<int32_t>(sdk::Combine(call_.seed(), i)) * 0x1p-31F;
    }
    Matrix earlier;  // The term that the Chebyshev recurrence subtracts.
    for (int pass = 0; pass < iterations && width < basis.rows(); ++pass) {
      Matrix image = Pass(basis, offset);
      // Eigenvalues can be estimated only from an orthonormal basis, and the first one is random.
      if (pass > 0) {
        const double least = Solver(Inner(image, image), Eigen::EigenvaluesOnly).eigenvalues()[0];
        offset = std::max(offset, (offset + std::sqrt(std::max(least, 0.0))) / 2);
      }
      if (pass > 1) image -= earlier;
      const Eigen::MatrixXd rotation = Orthonormalise(image);
      if (pass > 0) earlier = Times(basis, (offset * offset / 4 * rotation).cast<float>());
      basis = std::move(image);
      call_.ReportProgress((pass + 1.0) / (iterations + 1));
    }

    Matrix image = Pass(basis, offset);
    const Solver within(Inner(basis, image));
    Approximation found = {std::move(basis), std::move(image), Matrix::Zero(width, count),
                           Eigen::VectorXf::Ones(count)};
    for (Eigen::Index i = 0; i < std::min<Eigen::Index>(count, width); ++i) {
      const double eigenvalue = within.eigenvalues()[width - 1 - i] + offset;
      if (eigenvalue <= kMinEigenvalue * (within.eigenvalues()[width - 1] + offset)) break;
      found.rotation.col(i) = within.eigenvectors().col(width - 1 - i).cast<float>();
      found.eigenvalues[i] = eigenvalue;
    }
    return found;
  }

  // (X' * X - offset) * basis.
  Matrix Pass(const Matrix& basis, float offset) const {
    const Strips directions = StripsOf(basis);
    const size_t parts = starts_.size() - 1;
    std::vector<std::vector<Strip>> sums(StripsFor(basis.cols()) * parts);
    call_.ForEach(sums.size(), [&](size_t i) {
      sums[i].resize(basis.rows());
      AddPass(data_, starts_[i % parts], starts_[i % parts + 1],
              &directions[i / parts * basis.rows()], sums[i].data());
    });
    Matrix image(basis.rows(), basis.cols());
    call_.ForEach(TilesOf(image), [&](size_t tile) {
      auto rows = Tile(image, tile);
      rows = -offset * Tile(basis, tile);
      for (size_t i = 0; i < sums.size(); ++i) {
        const Eigen::Index left = i / parts * kStrip;
        const Eigen::Index width = std::min(kStrip, basis.cols() - left);
        rows.middleCols(left, width) +=
            Matrix::Map(sums[i][tile * kTileRows].values, rows.rows(), kStrip).leftCols(width);
      }
    });
    return image;
  }

  Matrix Times(const Matrix& tall, const Matrix& small) const {
    Matrix product(tall.rows(), small.cols());
    call_.ForEach(TilesOf(tall),
                  [&](size_t tile) { Tile(product, tile).noalias() = Tile(tall, tile) * small; });
    return product;
  }

  // Returns left' * right. It is in double, because a Gram matrix squares the condition number.
  Eigen::MatrixXd Inner(const Matrix& left, const Matrix& right) const {
    std::vector<Eigen::MatrixXd> sums(std::min(kMaxParts, TilesOf(left)),
                                      Eigen::MatrixXd::Zero(left.cols(), right.cols()));
    call_.ForEach(sums.size(), [&](size_t part) {
      for (size_t tile = part; tile < TilesOf(left); tile += sums.size()) {
        const Eigen::MatrixXd ours = Tile(left, tile).transpose().cast<double>();
        const Eigen::MatrixXd theirs = Tile(right, tile).transpose().cast<double>();
        sums[part].noalias() += ours * theirs.transpose();
      }
    });
    for (size_t part = 1; part < sums.size(); ++part) sums.front() += sums[part];
    return sums.front();
  }

  // Orthonormalises in place by Cholesky QR, which needs only matrix products. Returns the matrix
  // that the columns were multiplied by.
  Eigen::MatrixXd Orthonormalise(Matrix& columns) const {
    const Eigen::MatrixXd gram = Inner(columns, columns);
    const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(gram.rows(), gram.cols());
    const double floor = kShift * gram.trace() + std::numeric_limits<double>::min();
    const Eigen::MatrixXd inverse = (gram + floor * identity).llt().matrixL().solve(identity);
    call_.ForEach(TilesOf(columns), [&](size_t tile) {
      const Eigen::MatrixXd given = Tile(columns, tile).transpose().cast<double>();
      Tile(columns, tile) = Eigen::MatrixXd(inverse * given).transpose().cast<float>();
    });
    return inverse.transpose();
  }

  const sdk::Call& call_;
  Blocks data_;
  Eigen::Index rows_;
  Eigen::Index columns_;
  std::vector<size_t> starts_;  // The first row of each part, then their end.
};

}  // namespace

std::vector<float> TopDirections(const sdk::Call& call, int count, int iterations) {
  const size_t rows = call.blocks().front().rows;
  const size_t columns = sdk::ColumnsOf(call.blocks());
  if (rows == 0 || columns == 0) return std::vector<float>(columns * count);
  Matrix directions;
  if (rows >= columns) {
    directions = Subspace(call, call.blocks()).RightVectors(count, iterations);
  } else {
    const SparseMatrix transposed = Transpose(call, call.blocks());
    const MaitreBlock view = transposed.View();
    directions = Subspace(call, {&view, 1}).LeftVectors(count, iterations);
  }
  return {directions.data(), directions.data() + directions.size()};
}

Strips InStrips(std::span<const float> directions, size_t count) {
  Strips strips;
  strips.reserve(StripsFor(count) * (directions.size() / count));
  for (size_t left = 0; left < count; left += kStrip) {
    const size_t width = std::min<size_t>(kStrip, count - left);
    for (size_t at = left; at < directions.size(); at += count)
      std::copy_n(&directions[at], width, strips.emplace_back().values);
  }
  return strips;
}

void Project(const sdk::Call& call, Blocks blocks, const Strips& directions, size_t count,
             float* out) {
  for (size_t left = 0; left < count; left += kStrip) {
    const Strip* strip = directions.data() + left / kStrip * sdk::ColumnsOf(blocks);
    call.ForRanges(blocks.front().rows, [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row) {
        Strip projected = {};
        AddRowProduct(blocks, row, reinterpret_cast<const float*>(strip), projected.values);
        std::copy_n(projected.values, std::min<size_t>(kStrip, count - left),
                    out + row * count + left);
      }
    });
  }
}

}  // namespace maitre::plugins
