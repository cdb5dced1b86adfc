// Parallel loops over tall matrices of the same shape, one chunk of rows at a time. A chunk is
// small enough to stay in the cache. The chunks depend on the shape alone, so a sum does not depend
// on the number of threads.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <type_traits>
#include <vector>

#include "maitre/call.h"
#include "plugins/algebra/kernel.h"

namespace maitre::plugins {

using PerOutput = Eigen::Array<double, 1, Eigen::Dynamic>;

// A range of rows. chunk(matrix) gives those rows of a matrix.
struct RowChunk {
  template <typename M>
  auto operator()(M& matrix) const {
    return Eigen::Map<M>(matrix.data() + top * matrix.cols(), height, matrix.cols());
  }

  // Those rows as one flat array, which Eigen vectorises whatever the width of the matrix.
  template <typename M>
  auto Flat(M& matrix) const {
    using Array = std::conditional_t<std::is_const_v<M>, const Eigen::ArrayXf, Eigen::ArrayXf>;
    return Eigen::Map<Array>(matrix.data() + top * matrix.cols(), height * matrix.cols());
  }

  Eigen::Index top;
  Eigen::Index height;
};

class RowChunks {
 public:
  RowChunks(const sdk::Call& call, const Matrix& shape)
      : call_(call),
        rows_(shape.rows()),
        height_(std::max<Eigen::Index>(1, kValues / std::max<Eigen::Index>(1, shape.cols()))) {}

  // Calls task(chunk) for each chunk.
  template <typename Task>
  void Each(const Task& task) const {
    if (rows_ <= height_) return task(RowChunk{0, rows_});
    call_.ForEach(count(), [&](Eigen::Index i) {
      task(RowChunk{i * height_, std::min(height_, rows_ - i * height_)});
    });
  }

  // Returns the sum of task(chunk) over all chunks.
  template <typename Task>
  PerOutput Total(const Task& task) const {
    if (rows_ <= height_) return task(RowChunk{0, rows_});
    std::vector<PerOutput> parts(count());
    Each([&](RowChunk rows) { parts[rows.top / height_] = task(rows); });
    for (size_t i = 1; i < parts.size(); ++i) parts.front() += parts[i];
    return parts.front();
  }

 private:
  static constexpr Eigen::Index kValues = 1 << 15;

  size_t count() const { return (rows_ + height_ - 1) / height_; }

  const sdk::Call& call_;
  Eigen::Index rows_;
  Eigen::Index height_;
};

}  // namespace maitre::plugins
