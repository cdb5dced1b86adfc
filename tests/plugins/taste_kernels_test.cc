// The fast loops behind topics, biases and links, each against the obvious slow version.
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "absl/strings/str_cat.h"
#include "tests/plugins/random_data.h"

namespace maitre {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

Block Fitted(Instance& transform, const Block& block, bool parallel = false) {
  Block result;
  Ok(transform.Fit({.blocks = {block.View()}}, {.parallel = parallel}, &result));
  return result;
}

// Cosine waves are orthonormal, so a sum of their products is the matrix's own SVD.
struct KnownSvd {
  static double Wave(int k, int at, int size) {
    return std::sqrt(2.0 / size) * std::cos(M_PI * (k + 1) * (at + 0.5) / size);
  }
  double Coordinate(int row, int k) const {
    return k < rank ? 10.0 / (k + 1) * Wave(k, row, rows) : 0;
  }
  Block Matrix() const {
    Block block = Block::Dense(rows, columns);
    for (int k = 0; k < rank; ++k) {
      std::vector<float> right(columns);
      for (int column = 0; column < columns; ++column) right[column] = Wave(k, column, columns);
      for (int row = 0; row < rows; ++row) {
        const float left = Coordinate(row, k);
        float* values = block.Row(row).data();
        for (int column = 0; column < columns; ++column) values[column] += left * right[column];
      }
    }
    return block;
  }

  int rows;
  int columns;
  int rank;
  int topics;
};

TEST(Lsi, MatchesAKnownSvdOfAnyShape) {
  // Wide, tall, cut into parts, of two strips, narrower than a strip, and with too few directions.
  for (const KnownSvd& svd : {KnownSvd{90, 120, 60, 8},
                              {120, 90, 60, 8},
                              {1100, 70, 50, 8},
                              {150, 140, 100, 35},
                              {6, 40, 5, 8},
                              {40, 6, 5, 8},
                              {90, 120, 3, 8},
                              {120, 90, 3, 8},
                              {120, 90, 0, 8}}) {
    SCOPED_TRACE(absl::StrCat(svd.rows, " x ", svd.columns, " of rank ", svd.rank));
    const std::string step = absl::StrCat("lsi(topics=", svd.topics, ")");
    Instance lsi = Make(step);
    Instance on_threads = Make(step);
    const Block matrix = svd.Matrix();
    const Block found = Fitted(lsi, matrix);
    EXPECT_EQ(Fitted(on_threads, matrix, /*parallel=*/true), found);
    for (int k = 0; k < svd.topics; ++k) {
      const float sign = std::copysign(1, found.Row(0)[k]);
      for (int row = 0; row < svd.rows; ++row)
        ASSERT_NEAR(sign * found.Row(row)[k], svd.Coordinate(row, k), 1e-3) << k;
    }
  }
}

TEST(Lda, FoldsInARowAsTheFormulaDoes) {
  constexpr size_t kTopics = 11;
  constexpr size_t kPadded = 16;
  const Data data(40, 30, 1);
  Instance lda = Make("lda(topics=11, alpha=0.2, steps=3)");
  const Block shares = Fitted(lda, data.features);
  // Its state ends with each word's chance in each topic.
  std::string saved;
  sdk::State([&](std::string_view bytes) { saved += bytes; })(lda);
  Block chances = Block::Dense(data.features.columns, kPadded);
  const size_t size = chances.values.size() * sizeof(float);
  std::memcpy(chances.values.data(), &saved[saved.size() - size], size);

  for (size_t row = 0; row < shares.rows; ++row) {
    std::vector<float> mixture(kTopics, 1);
    for (int step = 0; step < 3; ++step) {
      std::vector<float> next(kTopics, 0.2);
      for (uint32_t word = 0; word < chances.rows; ++word) {
        const float* of_word = chances.Row(word).data();
        const double chance = std::inner_product(mixture.begin(), mixture.end(), of_word, 0.0);
        for (size_t i = 0; i < kTopics; ++i)
          next[i] += data.At(row, word) * mixture[i] * of_word[i] / chance;
      }
      mixture = next;
    }
    const float total = std::reduce(mixture.begin(), mixture.end());
    for (float& share : mixture) share /= total;
    EXPECT_THAT(shares.Row(row), Pointwise(FloatNear(1e-5), mixture));
  }
}

constexpr uint32_t kRestaurants = 60;

// Users with gaps in their numbers, and from one rating to dozens.
std::vector<MaitreRating> RandomRatings() {
  std::mt19937 random(1);
  std::vector<MaitreRating> ratings;
  for (uint32_t user = 0; user < 400; user += 2) {
    for (uint32_t restaurant = 0; restaurant < kRestaurants; ++restaurant) {
      if (random() % (2 + user / 8) == 0)
        ratings.push_back({user, restaurant, 1.0F + random() % 5});
    }
  }
  return ratings;
}

// For someone who loved one restaurant.
Block SignalsOf(const std::string& step, const std::vector<MaitreRating>& ratings, uint32_t loved) {
  Instance scorer = Make(step);
  Ok(scorer.Fit({.ratings = ratings, .restaurant_count = kRestaurants}, {}));
  return Ok(scorer.Apply({.ratings = {{0, loved, 5}}, .restaurant_count = kRestaurants}, {}));
}

TEST(Bias, AlternatesBetweenRestaurantsAndUsers) {
  const std::vector<MaitreRating> ratings = RandomRatings();
  double mean = 0;
  for (const MaitreRating& rating : ratings) mean += rating.stars / ratings.size();
  const auto solve = [&](auto own, auto other, const std::vector<float>& others, float shrink) {
    std::vector<float> biases(400);
    std::vector<float> counts(400, shrink);
    for (const MaitreRating& rating : ratings) ++counts[rating.*own];
    for (const MaitreRating& rating : ratings)
      biases[rating.*own] += (rating.stars - mean - others[rating.*other]) / counts[rating.*own];
    return biases;
  };
  std::vector<float> users(400);
  std::vector<float> restaurants;
  for (int round = 0; round < 6; ++round) {
    restaurants = solve(&MaitreRating::restaurant, &MaitreRating::user, users, 5);
    users = solve(&MaitreRating::user, &MaitreRating::restaurant, restaurants, 3);
  }
  restaurants.resize(kRestaurants);
  const Block signals = SignalsOf("bias", ratings, 0);
  EXPECT_THAT(signals.Row(2), Pointwise(FloatNear(1e-5), restaurants));
}

TEST(Neighbours, KeepsTheLinksOfGreatestSize) {
  const std::vector<MaitreRating> ratings = RandomRatings();
  for (const uint32_t loved : {0, 17, 59}) {
    const std::vector<float> all = SignalsOf("neighbours(links=1000)", ratings, loved).values;
    for (const int most : {1, 7, 40}) {
      std::vector<float> wanted = all;
      for (float& link : wanted) {
        const auto greater = [&](float other) { return std::abs(other) > std::abs(link); };
        if (std::ranges::count_if(all, greater) >= most) link = 0;
      }
      EXPECT_EQ(SignalsOf(absl::StrCat("neighbours(links=", most, ")"), ratings, loved).values,
                wanted);
    }
  }
}

}  // namespace
}  // namespace maitre
