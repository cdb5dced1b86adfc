// The tiled kernels, against plain loops.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "plugins/algebra/bfloat16_matrix.h"
#include "plugins/algebra/cholesky.h"
#include "plugins/algebra/dense.h"
#include "plugins/algebra/landmarks.h"
#include "plugins/algebra/stored_rows.h"

namespace maitre::plugins {
namespace {

class Algebra : public ::testing::Test {
 protected:
  DenseMatrix Drawn(size_t rows, size_t columns) {
    DenseMatrix matrix(rows, columns);
    for (size_t row = 0; row < rows; ++row) {
      for (float& value : matrix.view().Row(row)) value = uniform_(random_);
    }
    return matrix;
  }

  // A sparse block whose columns run from common to rare, beside a dense one.
  void DrawBlocks(uint32_t rows) {
    sparse_ = {.columns = 300};
    for (size_t row = 0; row < rows; ++row) {
      for (uint32_t column = sparse_.columns; column-- > 0;) {
        if (random_() % (1 + column / 3) == 0) sparse_.Add(column, uniform_(random_));
      }
      sparse_.EndRow();
    }
    dense_ = Drawn(rows, 16);
    blocks_ = {sparse_.View(), {.rows = rows, .columns = 16, .values = dense_.view().data}};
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
  DenseMatrix dense_;
  std::vector<MaitreBlock> blocks_;

  const MaitreContext context_ = {
      .parallel_for = [](void*, size_t count, void (*task)(void*, size_t), void* argument) {
        while (count > 0) task(argument, --count);
      }};
  const MaitreInput input_ = {};
  const sdk::Call call_ = {context_, input_, nullptr};
};

class EachWidth : public Algebra, public ::testing::WithParamInterface<DenseProduct> {};
INSTANTIATE_TEST_SUITE_P(Algebra, EachWidth, ::testing::ValuesIn(SupportedProducts()));

TEST_P(EachWidth, ADenseProductOfAnyShapeIsRightAndTheSameInAnyBatch) {
  for (size_t width = 1; width < 140; width += 3) {
    const size_t rows = 1 + random_() % 20;
    const size_t depth = random_() % 200;
    const bool turned = width % 2 == 0;
    const DenseMatrix stored = turned ? Drawn(depth, rows) : Drawn(rows, depth);
    const ConstMatrixView left = turned ? stored.view().Transposed() : stored.view();
    const DenseMatrix right = Drawn(depth, width);
    const DenseMatrix before = Drawn(rows, width);
    DenseMatrix together = before;
    DenseMatrix alone = before;
    GetParam()(left, right.view(), together.view(), -2);
    for (size_t row = 0; row < rows; ++row) {
      GetParam()(left.Rows(row, 1), right.view(), alone.view().Rows(row, 1), -2);
      for (size_t column = 0; column < width; ++column) {
        double wanted = before.view()(row, column);
        for (size_t k = 0; k < depth; ++k) wanted -= 2 * left(row, k) * right.view()(k, column);
        ASSERT_NEAR(together.view()(row, column), wanted, 1e-4) << width;
        ASSERT_EQ(together.view()(row, column), alone.view()(row, column)) << width;
      }
    }
  }
}

TEST_F(Algebra, ATransposeIsTheSameInAnyNumberOfParts) {
  DrawBlocks(13);
  dense_.view()(4, 2) = 0;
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
    const DenseMatrix right = Drawn(1, width);
    const DenseMatrix before = Drawn(sparse_.columns, width);
    DenseMatrix after = before;
    const sdk::BlockRow row = sparse_.Row(0);
    AddOuterProduct(row, right.view().Row(0), after.view().data);
    std::vector<float> whole(sparse_.columns);
    for (size_t i = 0; i < row.size; ++i) whole[row.column(i)] = row.values[i];
    for (size_t column = 0; column < whole.size(); ++column) {
      for (size_t i = 0; i < width; ++i) {
        ASSERT_NEAR(after.view()(column, i),
                    before.view()(column, i) + whole[column] * right.view()(0, i), 1e-6);
      }
    }
  }
}

TEST_F(Algebra, AGramMatrixAndItsInverseAreRight) {
  constexpr float kRidge = 2;
  for (const size_t size : {1, 7, 64, 150}) {
    DrawBlocks(size);
    SymmetricMatrix gram = SymmetricMatrix::Gram(call_, blocks_);
    gram.Transform(call_, [&](size_t row, size_t first, std::span<float> values) {
      if (row - first < values.size()) values[row - first] += kRidge;
    });
    DenseMatrix identity(size, size);
    for (size_t i = 0; i < size; ++i) identity.view()(i, i) = 1;
    DenseMatrix whole(size, size);
    gram.AddTimes(call_, identity.view(), whole.view());

    const std::optional<Cholesky> factor = Cholesky::Of(call_, gram);
    ASSERT_TRUE(factor.has_value());
    DenseMatrix inverse = identity;
    factor->Solve(call_, inverse.view());
    DenseMatrix product(size, size);
    AddProduct(whole.view(), inverse.view(), product.view());
    const std::vector<float> diagonal = factor->InverseDiagonal(call_);
    for (size_t row = 0; row < size; ++row) {
      ASSERT_NEAR(diagonal[row], inverse.view()(row, row), 1e-5);
      const std::vector<double> wanted = ProductsWith(row);
      for (size_t i = 0; i < size; ++i) {
        ASSERT_NEAR(whole.view()(row, i), wanted[i] + (i == row ? kRidge : 0), 1e-4);
        ASSERT_NEAR(product.view()(row, i), i == row, 1e-4);
      }
    }
  }
}

TEST_F(Algebra, AMatrixThatIsNotPositiveHasNoFactor) {
  DrawBlocks(70);
  SymmetricMatrix gram = SymmetricMatrix::Gram(call_, blocks_);
  gram.Tile(1, 1)(3, 3) = -1;
  EXPECT_FALSE(Cholesky::Of(call_, gram).has_value());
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
    const DenseMatrix exact = Drawn(sdk::ColumnsOf(blocks_), width);
    const Bfloat16Matrix rounded(exact.view());
    DenseMatrix product(5, width);
    rounded.AddProduct(call_, blocks_, product.view());
    for (size_t row = 0; row < 5; ++row) {
      std::vector<double> wanted(width);
      sdk::ForEntries(blocks_, row, [&](uint32_t feature, float value) {
        const std::vector<float> kept = rounded.Row(feature);
        for (size_t i = 0; i < width; ++i) {
          ASSERT_NEAR(kept[i], exact.view()(feature, i), std::abs(kept[i]) / 256);
          wanted[i] += value * kept[i];
        }
      });
      for (size_t i = 0; i < width; ++i) ASSERT_NEAR(product.view()(row, i), wanted[i], 1e-4);
    }
  }
}

// The largest error in the likeness of two points, as the landmarks give it.
double NystromError(const sdk::Call& call, ConstMatrixView cloud, size_t most) {
  constexpr float kGamma = 0.5;
  const auto distance = [&](size_t a, size_t b) {
    double sum = 0;
    for (size_t i = 0; i < cloud.columns; ++i) sum += std::pow(cloud(a, i) - cloud(b, i), 2);
    return sum;
  };
  double spread = 0;
  for (size_t at = 0; at < cloud.rows * cloud.rows; ++at)
    spread += distance(at / cloud.rows, at % cloud.rows) / (2 * cloud.rows * cloud.rows);
  const Landmarks landmarks(call, cloud, most, kGamma);
  DenseMatrix features(landmarks.size(), cloud.rows);
  Copy(landmarks.Similarities(cloud).view().Transposed(), features.view());
  landmarks.Factor(call).ForwardSubstitute(0, features.view());
  DenseMatrix products(cloud.rows, cloud.rows);
  AddProduct(features.view().Transposed(), features.view(), products.view());
  double worst = 0;
  for (size_t a = 0; a < cloud.rows; ++a) {
    for (size_t b = 0; b < cloud.rows; ++b) {
      const double similarity = 1 / (1 + kGamma * distance(a, b) / spread);
      worst = std::max(worst, std::abs(products.view()(a, b) - similarity));
    }
  }
  return worst;
}

TEST_F(Algebra, LandmarksGiveTheLikenessOfPointsWhereverTheCloudLies) {
  DenseMatrix cloud = Drawn(150, 3);
  for (size_t row = 0; row < 150; ++row) cloud.view()(row, 0) += 5000;
  EXPECT_LT(NystromError(call_, cloud.view(), 150), 0.002);
  EXPECT_LT(NystromError(call_, cloud.view(), 70), 0.05);
  EXPECT_GT(NystromError(call_, cloud.view(), 2), 0.2);
}

}  // namespace
}  // namespace maitre::plugins
