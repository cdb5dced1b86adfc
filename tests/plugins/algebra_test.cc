// The fast kernels, against plain loops.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "plugins/algebra/bfloat16_matrix.h"
#include "plugins/algebra/kernel.h"
#include "plugins/algebra/landmarks.h"
#include "plugins/algebra/stored_rows.h"

namespace maitre::plugins {
namespace {

class Algebra : public ::testing::Test {
 protected:
  Matrix Drawn(size_t rows, size_t columns) {
    return Matrix::NullaryExpr(rows, columns, [&] { return uniform_(random_); });
  }

  // A sparse block whose columns run from common to rare, beside a dense one.
  void DrawBlocks(uint32_t rows, uint32_t dense_columns = 16) {
    sparse_ = {.columns = 300};
    for (size_t row = 0; row < rows; ++row) {
      for (uint32_t column = sparse_.columns; column-- > 0;) {
        if (random_() % (1 + column / 3) == 0) sparse_.Add(column, uniform_(random_));
      }
      sparse_.EndRow();
    }
    dense_ = Drawn(rows, dense_columns);
    blocks_ = {sparse_.View(), BlockOf(dense_)};
  }

  std::vector<double> ProductsWith(size_t row) const {
    std::vector<double> whole(sdk::ColumnsOf(blocks_));
    sdk::ForEntries(blocks_, row, [&](uint32_t column, float value) { whole[column] = value; });
    std::vector<double> products(sparse_.rows());
    for (size_t i = 0; i < products.size(); ++i) {
      sdk::ForEntries(blocks_, i,
                      [&](uint32_t at, float value) { products[i] += value * whole[at]; });
    }
    return products;
  }

  std::mt19937 random_{1};
  std::uniform_real_distribution<float> uniform_{-1, 1};
  SparseMatrix sparse_;
  Matrix dense_;
  std::vector<MaitreBlock> blocks_;

  const MaitreContext context_ = {
      .parallel_for = [](void*, size_t count, void (*task)(void*, size_t), void* argument) {
        while (count > 0) task(argument, --count);
      }};
  const MaitreInput input_ = {};
  const sdk::Call call_ = {context_, input_, nullptr};
};

TEST_F(Algebra, ADenseProductOfAnyShapeIsRightAndTheSameInAnyBatch) {
  for (size_t width = 1; width < 140; width += 3) {
    const size_t rows = 1 + random_() % 20;
    const size_t depth = random_() % 200;
    const Matrix left = Drawn(rows, depth);
    const Matrix right = Drawn(depth, width);
    const Matrix before = Drawn(rows, width);
    Matrix together = before;
    Matrix alone = before;
    const MaitreBlock whole = BlockOf(left);
    AddProduct(call_, {&whole, 1}, right.data(), width, together.data());
    for (uint32_t row = 0; row < rows; ++row) {
      const MaitreBlock one = {1, whole.columns, &row, nullptr, nullptr, whole.values};
      AddProduct(call_, {&one, 1}, right.data(), width, alone.row(row).data());
      for (size_t column = 0; column < width; ++column) {
        double wanted = before(row, column);
        for (size_t k = 0; k < depth; ++k) wanted += left(row, k) * right(k, column);
        ASSERT_NEAR(together(row, column), wanted, 1e-4) << width;
        ASSERT_EQ(together(row, column), alone(row, column)) << width;
      }
    }
  }
}

TEST_F(Algebra, ATransposeIsTheSameInAnyNumberOfParts) {
  DrawBlocks(13);
  dense_(4, 2) = 0;
  SparseMatrix wanted;
  for (uint32_t column = 0; column < sdk::ColumnsOf(blocks_); ++column) {
    for (uint32_t row = 0; row < sparse_.rows(); ++row) {
      sdk::ForEntries(blocks_, row, [&](uint32_t at, float value) {
        if (at == column && value != 0) wanted.Add(row, value);
      });
    }
    wanted.EndRow();
  }
  MaitreContext context = context_;
  for (context.threads = 1; context.threads < 20; context.threads += 3) {
    const SparseMatrix found = Transpose({context, input_, nullptr}, blocks_);
    EXPECT_EQ(found.starts, wanted.starts);
    EXPECT_EQ(found.indices, wanted.indices);
    EXPECT_EQ(found.values, wanted.values);
  }
}

TEST_F(Algebra, AnOuterProductOfEachWidthIsRight) {
  DrawBlocks(1);
  for (const size_t width : {16, 32, 48}) {
    const Matrix right = Drawn(1, width);
    const Matrix before = Drawn(sparse_.columns, width);
    Matrix after = before;
    const sdk::BlockRow row = sparse_.Row(0);
    AddOuterProduct(Blocks(blocks_).first(1), 0, RowSpan(right, 0), after.data());
    std::vector<float> whole(sparse_.columns);
    for (size_t i = 0; i < row.size; ++i) whole[row.column(i)] = row.values[i];
    for (size_t column = 0; column < whole.size(); ++column) {
      for (size_t i = 0; i < width; ++i) {
        ASSERT_NEAR(after(column, i), before(column, i) + whole[column] * right(0, i), 1e-6);
      }
    }
  }
}

TEST_F(Algebra, AGramMatrixAndItsProductsAreRight) {
  for (const size_t size : {1, 7, 64, 150}) {
    DrawBlocks(size);
    const Kernel kernel(call_, blocks_, /*planned_columns=*/size);
    ASSERT_TRUE(kernel.computed().has_value());
    const Matrix& lower = *kernel.computed();
    Matrix whole = Matrix::Zero(size, size);
    kernel.AddTimes(Matrix::Identity(size, size), whole);
    for (size_t row = 0; row < size; ++row) {
      const std::vector<double> wanted = ProductsWith(row);
      for (size_t i = 0; i < size; ++i) {
        ASSERT_NEAR(whole(row, i), wanted[i], 1e-4);
        ASSERT_NEAR(lower(std::max(row, i), std::min(row, i)), wanted[i], 1e-4);
      }
    }
  }
}

TEST_F(Algebra, AGramMatrixOfAWideDenseBlockIsRightWithOrWithoutASparseOne) {
  DrawBlocks(330, /*dense_columns=*/70);
  const Matrix both = LowerGram(call_, blocks_);
  const Matrix alone = LowerGram(call_, {&blocks_.back(), 1});
  for (size_t row = 0; row < sparse_.rows(); ++row) {
    const std::vector<double> wanted = ProductsWith(row);
    // The tiles on the diagonal are whole.
    for (size_t i = 0; i < wanted.size() && i / kTile <= row / kTile; ++i) {
      ASSERT_NEAR(both(row, i), wanted[i], 1e-4);
      ASSERT_NEAR(alone(row, i), dense_.row(row).dot(dense_.row(i)), 1e-4);
    }
  }
}

TEST_F(Algebra, StoredRowsGiveTheirInnerProducts) {
  DrawBlocks(101);
  const StoredRows stored(blocks_);
  std::vector<float> products(stored.size());
  for (size_t row = 0; row < stored.size(); row += 10) {
    const std::vector<double> wanted = ProductsWith(row);
    EXPECT_NEAR(stored.Compare(blocks_, row, products), wanted[row], 1e-5);
    EXPECT_THAT(products, ::testing::Pointwise(::testing::FloatNear(1e-5), wanted));
    EXPECT_NEAR(stored.squares()[row], wanted[row], 1e-5);
  }
}

TEST_F(Algebra, ARoundedMatrixOfAnyWidthIsCloseAndMultipliesAsItsRows) {
  DrawBlocks(5);
  for (const size_t width : {1, 17, 32, 48, 64, 100}) {
    const Matrix exact = Drawn(sdk::ColumnsOf(blocks_), width);
    const Bfloat16Matrix rounded(exact.data(), exact.rows(), width);
    Matrix product = Matrix::Zero(5, width);
    rounded.AddProduct(call_, blocks_, product.data());
    for (size_t row = 0; row < 5; ++row) {
      std::vector<double> wanted(width);
      sdk::ForEntries(blocks_, row, [&](uint32_t feature, float value) {
        const std::vector<float> kept = rounded.Row(feature);
        for (size_t i = 0; i < width; ++i) {
          ASSERT_NEAR(kept[i], exact(feature, i), std::abs(kept[i]) / 256);
          wanted[i] += value * kept[i];
        }
      });
      for (size_t i = 0; i < width; ++i) ASSERT_NEAR(product(row, i), wanted[i], 1e-4);
    }
  }
}

// The largest error in the likeness of two points, as the landmarks give it.
double NystromError(const sdk::Call& call, const Matrix& cloud, size_t most) {
  constexpr float kGamma = 0.5;
  const size_t rows = cloud.rows();
  const auto distance = [&](size_t a, size_t b) {
    double sum = 0;
    for (Eigen::Index i = 0; i < cloud.cols(); ++i) sum += std::pow(cloud(a, i) - cloud(b, i), 2);
    return sum;
  };
  double spread = 0;
  for (size_t at = 0; at < rows * rows; ++at)
    spread += distance(at / rows, at % rows) / (2 * rows * rows);
  const Landmarks landmarks(call, cloud, most, kGamma);
  Matrix features = landmarks.Similarities(cloud).transpose();
  landmarks.Factor().triangularView<Eigen::Lower>().solveInPlace(features);
  const Matrix products = features.transpose() * features;
  double worst = 0;
  for (size_t a = 0; a < rows; ++a) {
    for (size_t b = 0; b < rows; ++b) {
      const double similarity = 1 / (1 + kGamma * distance(a, b) / spread);
      worst = std::max(worst, std::abs(products(a, b) - similarity));
    }
  }
  return worst;
}

TEST_F(Algebra, LandmarksGiveTheLikenessOfPointsWhereverTheCloudLies) {
  Matrix cloud = Drawn(150, 3);
  for (size_t row = 0; row < 150; ++row) cloud(row, 0) += 5000;
  EXPECT_LT(NystromError(call_, cloud, 150), 0.002);
  EXPECT_LT(NystromError(call_, cloud, 70), 0.05);
  EXPECT_GT(NystromError(call_, cloud, 2), 0.2);
}

}  // namespace
}  // namespace maitre::plugins
