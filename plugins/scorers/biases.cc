#include "plugins/scorers/biases.h"

#include <algorithm>
#include <array>
#include <functional>

namespace maitre::plugins {
namespace {

// Alternating between users and restaurants settles to three digits within this many rounds.
constexpr int kRounds = 6;
// What one to five stars count as on the scale of liking. On Yelp's reviews it predicted likes
// better than either the stars or the likes themselves.
constexpr std::array kLiking = {1.0F, 1.4F, 2.4F, 4.2F, 5.0F};

std::vector<MaitreReception> ReceptionsOf(Ratings ratings, uint32_t restaurant_count) {
  std::vector<MaitreReception> receptions(restaurant_count);
  std::vector<double> stars(restaurant_count);
  for (const MaitreRating& rating : ratings) {
    receptions[rating.restaurant].count += 1;
    stars[rating.restaurant] += rating.stars;
  }
  for (uint32_t i = 0; i < restaurant_count; ++i)
    receptions[i].mean_stars = stars[i] / std::max(receptions[i].count, 1.0F);
  return receptions;
}

}  // namespace

MaitreParameter Biases::FollowParameter() {
  return sdk::Choice(
      "follow", "no", "no|yes",
      "Whether to update a restaurant's bias with the ratings that are added after training.");
}

std::vector<MaitreParameter> Biases::Parameters(std::vector<MaitreParameter> own) {
  own.insert(
      own.end(),
      {sdk::Number(
           "user_shrink", "3", 1e-3, 1e6,
           "Pulls each user's bias toward 0, as if they had this many more average ratings."),
       sdk::Number(
           "shrink", "5", 1e-3, 1e6,
           "Pulls each restaurant's bias toward 0, as if it had this many more average ratings.")});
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
  if (follows_) receptions_ = ReceptionsOf(ratings, restaurant_count);
  double total = 0;
  double total_stars = 0;
  for (const MaitreRating& rating : ratings) {
    total += OnScale(rating.stars);
    total_stars += rating.stars;
  }
  mean_ = total / std::max<size_t>(ratings.size(), 1);
  mean_stars_ = total_stars / std::max<size_t>(ratings.size(), 1);

  // Most users have a rating or two, so a loop over each one's would be mostly mispredicted
  // branches. These loops run straight through all the ratings.
  std::vector<float> surplus;
  for (const MaitreRating& rating : ratings) surplus.push_back(OnScale(rating.stars) - mean_);
  std::vector<float> users(ratings.empty() ? 0 : ratings.back().user + 1);
  std::vector<float> user_counts(users.size(), user_shrink_);
  std::vector<float> counts(restaurant_count, restaurant_shrink_);
  const auto weight = [&](size_t i) { return trust.empty() ? 1 : trust[i]; };
  for (size_t i = 0; i < ratings.size(); ++i) {
    user_counts[ratings[i].user] += 1;
    counts[ratings[i].restaurant] += weight(i);
  }
  for (int round = 1;; ++round) {
    restaurants_.assign(restaurant_count, 0);
    for (size_t i = 0; i < ratings.size(); ++i)
      restaurants_[ratings[i].restaurant] += weight(i) * (surplus[i] - users[ratings[i].user]);
    std::ranges::transform(restaurants_, counts, restaurants_.begin(), std::divides());
    if (round == kRounds) return;
    std::ranges::fill(users, 0);
    for (size_t i = 0; i < ratings.size(); ++i)
      users[ratings[i].user] += surplus[i] - restaurants_[ratings[i].restaurant];
    std::ranges::transform(users, user_counts, users.begin(), std::divides());
  }
}

void Biases::WriteRestaurants(const sdk::Call& call, float* out) const {
  WriteSignal(call, restaurants_, out, [&](uint32_t restaurant) {
    const auto [count, mean_stars] = call.reception(restaurant);
    return count * (mean_stars - mean_stars_) / (count + restaurant_shrink_);
  });
  if (!follows_) return;
  const auto surplus = [&](MaitreReception of) { return of.count * (of.mean_stars - mean_stars_); };
  for (size_t i = 0; i < call.candidate_count(); ++i) {
    if (call.candidate(i) >= receptions_.size()) continue;
    const MaitreReception then = receptions_[call.candidate(i)];
    const MaitreReception now = call.reception(call.candidate(i));
    if (now.count == 0) continue;  // As in training, where the host gives no receptions.
    out[i] += (surplus(now) - surplus(then) - out[i] * (now.count - then.count)) /
              (now.count + restaurant_shrink_);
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
