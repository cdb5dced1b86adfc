#pragma once

#include <vector>

#include "maitre/component.h"
#include "plugins/scorers/ratings.h"

namespace maitre::plugins {

// Models a rating as the overall mean, plus the restaurant's bias (how well liked it is), plus the
// user's bias (how generous they are). Scorers of personal taste learn from the residuals.
class Biases {
 public:
  // A scorer's own parameters, followed by those of the biases.
  static std::vector<MaitreParameter> Parameters(std::vector<MaitreParameter> own = {});

  // The parameter "follow". A scorer that declares it must also call Follow.
  static MaitreParameter FollowParameter();

  enum class Scale {
    kStars,
    kLiking,  // Stretched between three stars and four, and squeezed at both ends.
  };

  explicit Biases(const sdk::Settings& settings, Scale scale = Scale::kStars);

  // `trust` is empty, or holds what each rating weighs in its restaurant's bias.
  void Fit(Ratings ratings, uint32_t restaurant_count, std::span<const float> trust = {});

  // Reads the parameter "follow". Call it before Fit or Transfer.
  void Follow(const sdk::Settings& settings) { follows_ = settings.Text("follow") == "yes"; }

  // Writes one signal: each candidate's bias. A new restaurant's bias comes from its current mean
  // stars. With "follow", the other biases are updated with the ratings added since Fit.
  void WriteRestaurants(const sdk::Call& call, float* out) const;

  const std::vector<float>& restaurants() const { return restaurants_; }
  float user_shrink() const { return user_shrink_; }

  // The bias of a user with these ratings.
  float User(Ratings history) const;

  // For each rating of any number of users, its stars less what the biases predict.
  std::vector<float> Residuals(Ratings ratings) const;

  void Transfer(sdk::State& state) {
    state(mean_, mean_stars_, restaurants_);
    if (follows_) state(receptions_);
  }

 private:
  float OnScale(float stars) const;
  float Surplus(const MaitreRating& rating) const {
    return OnScale(rating.stars) - mean_ - ValueOf(restaurants_, rating.restaurant);
  }

  Scale scale_;
  float user_shrink_;
  float restaurant_shrink_;
  bool follows_ = false;
  float mean_ = 0;  // The mean rating, on scale_.
  float mean_stars_ = 0;
  std::vector<float> restaurants_;
  std::vector<MaitreReception> receptions_;  // As in Fit. Kept only with "follow".
};

}  // namespace maitre::plugins
