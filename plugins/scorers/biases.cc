#include "plugins/scorers/biases.h"

#include <algorithm>

namespace maitre::plugins {
namespace {

// Alternating between users and restaurants settles to three digits within this many rounds.
constexpr int kRounds = 6;

}  // namespace

std::vector<MaitreParameter> Biases::Parameters(std::vector<MaitreParameter> own) {
  own.insert(own.end(), {sdk::Number("user_shrink", "3", 1e-3, 1e6,
                                     "Count this many average ratings into each user's."),
                         sdk::Number("shrink", "5", 1e-3, 1e6,
                                     "Count this many average ratings into each restaurant's.")});
  return own;
}

Biases::Biases(const sdk::Settings& settings)
    : user_shrink_(settings.Number("user_shrink")), restaurant_shrink_(settings.Number("shrink")) {}

void Biases::Fit(Ratings ratings, uint32_t restaurant_count) {
  double total = 0;
  std::vector<float> counts(restaurant_count, restaurant_shrink_);
  for (const MaitreRating& rating : ratings) {
    total += rating.stars;
    counts[rating.restaurant] += 1;
  }
  mean_ = total / std::max<size_t>(ratings.size(), 1);
  for (int round = 0; round < kRounds; ++round) {
    std::vector<float> next(restaurant_count);
    ForUsers(ratings, [&](Ratings history) {
      const float expected = mean_ + (round == 0 ? 0 : User(history));
      for (const MaitreRating& rating : history) next[rating.restaurant] += rating.stars - expected;
    });
    for (size_t i = 0; i < next.size(); ++i) next[i] /= counts[i];
    restaurants_ = std::move(next);
  }
}

float Biases::User(Ratings history) const {
  float sum = 0;
  for (const MaitreRating& rating : history) sum += Surplus(rating);
  return sum / (history.size() + user_shrink_);
}

std::vector<float> Biases::Residuals(Ratings ratings) const {
  std::vector<float> residuals;
  residuals.reserve(ratings.size());
  ForUsers(ratings, [&](Ratings history) {
    const float bias = User(history);
    for (const MaitreRating& rating : history) residuals.push_back(Surplus(rating) - bias);
  });
  return residuals;
}

}  // namespace maitre::plugins
