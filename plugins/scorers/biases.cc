#include "plugins/scorers/biases.h"

#include <algorithm>
#include <array>

namespace maitre::plugins {
namespace {

// Alternating between users and restaurants settles to three digits within this many rounds.
constexpr int kRounds = 6;
// What one to five stars count as on the scale of liking. On Yelp's reviews it predicted likes
// better than either the stars or the likes themselves.
constexpr std::array kLiking = {1.0F, 1.4F, 2.4F, 4.2F, 5.0F};

}  // namespace

std::vector<MaitreParameter> Biases::Parameters(std::vector<MaitreParameter> own) {
  own.insert(own.end(), {sdk::Number("user_shrink", "3", 1e-3, 1e6,
                                     "Count this many average ratings into each user's."),
                         sdk::Number("shrink", "5", 1e-3, 1e6,
                                     "Count this many average ratings into each restaurant's.")});
  return own;
}

Biases::Biases(const sdk::Settings& settings, Scale scale)
    : scale_(scale),
      user_shrink_(settings.Number("user_shrink")),
      restaurant_shrink_(settings.Number("shrink")) {}

float Biases::OnScale(float stars) const {
  if (scale_ == Scale::kStars) return stars;
  const int below = std::clamp(static_cast<int>(stars), 1, 4);
  return kLiking[below - 1] + (stars - below) * (kLiking[below] - kLiking[below - 1]);
}

void Biases::Fit(Ratings ratings, uint32_t restaurant_count, std::span<const float> trust) {
  const auto weight = [&](const MaitreRating& rating) {
    return trust.empty() ? 1 : trust[&rating - ratings.data()];
  };
  double total = 0;
  double total_stars = 0;
  std::vector<float> counts(restaurant_count, restaurant_shrink_);
  for (const MaitreRating& rating : ratings) {
    total += OnScale(rating.stars);
    total_stars += rating.stars;
    counts[rating.restaurant] += weight(rating);
  }
  mean_ = total / std::max<size_t>(ratings.size(), 1);
  mean_stars_ = total_stars / std::max<size_t>(ratings.size(), 1);
  for (int round = 0; round < kRounds; ++round) {
    std::vector<float> next(restaurant_count);
    ForUsers(ratings, [&](Ratings history) {
      const float expected = mean_ + (round == 0 ? 0 : User(history));
      for (const MaitreRating& rating : history)
        next[rating.restaurant] += weight(rating) * (OnScale(rating.stars) - expected);
    });
    for (size_t i = 0; i < next.size(); ++i) next[i] /= counts[i];
    restaurants_ = std::move(next);
  }
}

void Biases::WriteRestaurants(const sdk::Call& call, float* out) const {
  WriteSignal(call, restaurants_, out, [&](uint32_t restaurant) {
    const auto [count, mean_stars] = call.reception(restaurant);
    return count * (mean_stars - mean_stars_) / (count + restaurant_shrink_);
  });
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
