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
  return sdk::Choice("follow", "no", "no|yes",
                     "Whether a restaurant's bias follows the ratings that come after training.");
}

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

// Most users have a rating or two, so a loop over each one's would be mostly mispredicted branches.
// These loops run straight through all the ratings.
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

  struct Pair {
    uint32_t user;  // Counted from 0, with no gaps.
    uint32_t restaurant;
    float weight;
  };
  // The ratings of a user or restaurant: their sum less the mean of all, and their shrunk count.
  struct Sum {
    void Add(float more, float weight) {
      surplus += weight * more;
      count += weight;
    }

    float surplus;
    float count;
  };
  // The bias of a user with one rating is a fixed share of what their restaurant's leaves over. It
  // is worked into that restaurant's sums here, so the rounds read only the other users.
  const float lone_share = 1 / (1 + user_shrink_);
  std::vector<Pair> pairs(ratings.size());
  std::vector<Sum> of_users(ratings.size() / 2 + 1, {0, user_shrink_});
  std::vector<Sum> of_restaurants(restaurant_count, {0, restaurant_shrink_});
  std::vector<Sum> of_lone_users(restaurant_count);  // At each restaurant, times lone_share.
  size_t pair_count = 0;
  uint32_t user = 0;
  for (size_t i = 0; i < ratings.size(); ++i) {
    const MaitreRating& rating = ratings[i];
    const bool first = i == 0 || ratings[i - 1].user != rating.user;
    const bool last = i + 1 == ratings.size() || ratings[i + 1].user != rating.user;
    const bool lone = first & last;
    const float weight = trust.empty() ? 1 : trust[i];
    const float surplus = OnScale(rating.stars) - mean_;
    of_restaurants[rating.restaurant].Add(surplus, weight);
    of_lone_users[rating.restaurant].Add(surplus, lone * lone_share * weight);
    of_users[user].Add(surplus, !lone);
    pairs[pair_count] = {user, rating.restaurant, weight};
    pair_count += !lone;
    user += last & !lone;
  }
  pairs.resize(pair_count);
  of_users.resize(user);

  // Turns what the other side's biases explain of each sum into this side's biases.
  const auto settle = [](const std::vector<Sum>& sums, std::vector<float>& explained) {
    for (size_t i = 0; i < sums.size(); ++i)
      explained[i] = (sums[i].surplus - explained[i]) / sums[i].count;
  };
  restaurants_.assign(restaurant_count, 0);
  settle(of_restaurants, restaurants_);
  std::vector<float> users;
  for (int round = 1; round < kRounds; ++round) {
    users.assign(of_users.size(), 0);
    for (const Pair& pair : pairs) users[pair.user] += restaurants_[pair.restaurant];
    settle(of_users, users);
    for (uint32_t i = 0; i < restaurant_count; ++i)
      restaurants_[i] = of_lone_users[i].surplus - of_lone_users[i].count * restaurants_[i];
    for (const Pair& pair : pairs) restaurants_[pair.restaurant] += pair.weight * users[pair.user];
    settle(of_restaurants, restaurants_);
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
