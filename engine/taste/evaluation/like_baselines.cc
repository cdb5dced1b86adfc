#include "engine/taste/evaluation/like_baselines.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "engine/taste/evaluation/next_split.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

// A bias is drawn toward 0 as if by this many more ratings at the mean.
constexpr double kRestaurantShrink = 5;
constexpr double kUserShrink = 3;
constexpr int kSweeps = 5;
// The days over which a rating's weight in a recent bias falls by a factor of e.
constexpr double kRecentDays = 365;

constexpr double kRidge = 10;
constexpr int kNewtonSteps = 12;
// If the last days hold fewer examples, the regressions learn from one rating in five at random.
constexpr size_t kFewestExamples = 300;

using Ratings = std::vector<MaitreRating>;

// What the regressions read: a restaurant's and a user's bias in stars, the same in likes, those
// four again with recent ratings weighing more, and the log of the user's number of ratings.
class Biases {
 public:
  static constexpr int kCount = 9;

  Biases(const Ratings& ratings, size_t users, size_t restaurants, uint32_t today)
      : counts_(users) {
    for (const MaitreRating& rating : ratings) ++counts_[rating.user];
    for (const double days : {double{INFINITY}, kRecentDays}) {
      std::vector<double> weights;
      for (const MaitreRating& rating : ratings)
        weights.push_back(std::exp((static_cast<double>(rating.day) - today) / days));
      for (const bool of_likes : {false, true}) Fit(ratings, weights, of_likes, restaurants);
    }
  }

  int RatingsBy(uint32_t user) const { return counts_[user]; }

  Eigen::VectorXd Of(uint32_t user, uint32_t restaurant) const {
    Eigen::VectorXd row(kCount);
    for (size_t i = 0; i < by_user_.size(); ++i) {
      row[2 * i] = by_restaurant_[i][restaurant];
      row[2 * i + 1] = by_user_[i][user];
    }
    row[kCount - 1] = std::log(std::max(counts_[user], 1));
    return row;
  }

 private:
  void Fit(const Ratings& ratings, const std::vector<double>& weights, bool of_likes,
           size_t restaurants) {
    const auto value = [&](const MaitreRating& rating) -> double {
      return of_likes ? Likes(rating) : rating.stars;
    };
    double mean = 0;
    for (const MaitreRating& rating : ratings) mean += value(rating) / ratings.size();
    // Solves for one side, given the other.
    const auto update = [&](std::vector<double>& own, auto own_key,
                            const std::vector<double>& other, auto other_key, double shrink) {
      std::ranges::fill(own, 0);
      std::vector<double> totals(own.size(), shrink);
      for (size_t i = 0; i < ratings.size(); ++i) {
        const MaitreRating& rating = ratings[i];
        own[rating.*own_key] += weights[i] * (value(rating) - mean - other[rating.*other_key]);
        totals[rating.*own_key] += weights[i];
      }
      for (size_t i = 0; i < own.size(); ++i) own[i] /= totals[i];
    };
    std::vector<double>& places = by_restaurant_.emplace_back(restaurants);
    std::vector<double>& people = by_user_.emplace_back(counts_.size());
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      update(places, &MaitreRating::restaurant, people, &MaitreRating::user, kRestaurantShrink);
      update(people, &MaitreRating::user, places, &MaitreRating::restaurant, kUserShrink);
    }
  }

  std::vector<int> counts_;
  std::vector<std::vector<double>> by_restaurant_;
  std::vector<std::vector<double>> by_user_;
};

double Logistic(double logit) { return 1 / (1 + std::exp(-logit)); }

// An intercept, and then weights for the first `used` biases. Each is penalised by its variance,
// which is the same as standardising it.
Eigen::VectorXd Regress(const Biases& biases, const Ratings& examples, int used) {
  Eigen::MatrixXd rows = Eigen::MatrixXd::Ones(used + 1, examples.size());
  for (size_t i = 0; i < examples.size(); ++i)
    rows.col(i).tail(used) = biases.Of(examples[i].user, examples[i].restaurant).head(used);
  Eigen::VectorXd ridge = Eigen::VectorXd::Constant(used + 1, 1e-3);
  for (int i = 1; i <= used && !examples.empty(); ++i)
    ridge[i] += kRidge * (rows.row(i).array() - rows.row(i).mean()).square().mean();

  Eigen::VectorXd weights = Eigen::VectorXd::Zero(used + 1);
  for (int step = 0; step < kNewtonSteps; ++step) {
    Eigen::VectorXd gradient = ridge.cwiseProduct(weights);
    Eigen::MatrixXd hessian = ridge.asDiagonal();
    for (size_t i = 0; i < examples.size(); ++i) {
      const double chance = Logistic(weights.dot(rows.col(i)));
      gradient += (chance - Likes(examples[i])) * rows.col(i);
      hessian.noalias() += chance * (1 - chance) * rows.col(i) * rows.col(i).transpose();
    }
    weights -= hessian.ldlt().solve(gradient);
  }
  return weights;
}

}  // namespace

void ForEachLikeBaseline(const Histories& earlier, size_t restaurants, uint32_t today,
                         uint32_t days,
                         absl::FunctionRef<void(const char* name, const LikeChance&)> use) {
  const size_t users = earlier.users.size();
  Ratings examples;
  const auto hold_out = [&](const auto& is_held, uint32_t day, int least_history) {
    Ratings rest;
    examples.clear();
    std::vector<bool> known(restaurants);
    for (const MaitreRating& rating : earlier.ratings) {
      (is_held(rating) ? examples : rest).push_back(rating);
      if (!is_held(rating)) known[rating.restaurant] = true;
    }
    Biases biases(rest, users, restaurants, day);
    std::erase_if(examples, [&](const MaitreRating& rating) {
      return biases.RatingsBy(rating.user) < least_history || !known[rating.restaurant];
    });
    return biases;
  };
  const uint32_t cut = today - std::min(today, days);
  Biases before = hold_out([&](const MaitreRating& rating) { return rating.day >= cut; }, cut,
                           kDefaultEarlierReviews);
  if (examples.size() < kFewestExamples) {
    const auto is_drawn = [](const MaitreRating& rating) {
      return sdk::Combine(rating.user, rating.restaurant) % 5 == 0;
    };
    before = hold_out(is_drawn, today, 1);
  }

  const Biases now(earlier.ratings, users, restaurants, today);
  for (const auto& baseline :
       {std::pair("recent biases", Biases::kCount), std::pair("user and restaurant bias", 2),
        std::pair("restaurant's mean", 1), std::pair("always like", 0)}) {
    const int used = baseline.second;
    const Eigen::VectorXd weights = Regress(before, examples, used);
    use(baseline.first, [&](uint32_t user, uint32_t restaurant) {
      return Logistic(weights[0] + weights.tail(used).dot(now.Of(user, restaurant).head(used)));
    });
  }
}

}  // namespace maitre
