// Scorers that put restaurants in the same order for everybody.
#include <algorithm>
#include <array>

#include "maitre/plugin.h"
#include "plugins/scorers/biases.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

float Likes(Ratings ratings) {
  return std::ranges::count_if(ratings,
                               [](const MaitreRating& rating) { return rating.stars >= 4; });
}

class Bias : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "bias",
        .kind = MAITRE_SCORER,
        .help =
            "Scores how far above average the user's ratings are, and how far above average the "
            "restaurant's are.",
        .parameters = Biases::Parameters({Biases::FollowParameter()}),
    };
  }

  explicit Bias(const sdk::Settings& settings) : biases_(settings) { biases_.Follow(settings); }

  void Fit(const sdk::Call& call) override {
    biases_.Fit(call.ratings(), call.restaurant_count());
    like_rate_ = Likes(call.ratings()) / std::max<size_t>(call.ratings().size(), 1);
  }

  void Apply(const sdk::Call& call) const override {
    const Ratings history = call.ratings();
    const size_t count = call.candidate_count();
    float* out = call.WriteDense(kSignals.size(), count).data();
    const float extra_likes = Likes(history) - like_rate_ * history.size();
    std::fill_n(out, count, biases_.User(history));
    std::fill_n(out + count, count, extra_likes / (history.size() + biases_.user_shrink()));
    biases_.WriteRestaurants(call, out + 2 * count);
  }

  void Transfer(sdk::State& state) override { state(biases_, like_rate_); }
  std::string ColumnName(uint32_t signal) const override { return kSignals[signal]; }

 private:
  static constexpr std::array kSignals = {"user bias", "user like rate", "restaurant bias"};

  Biases biases_;
  float like_rate_ = 0;
};

class RestaurantMean : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "restaurant_mean",
        .kind = MAITRE_SCORER,
        .help = "Scores a restaurant by its mean stars, minus the mean of all ratings.",
        .parameters = {sdk::Number("shrink", "5", 1e-3, 1e6,
                                   "Pulls each mean toward the overall mean, as if the restaurant "
                                   "had this many more average ratings.")},
    };
  }

  explicit RestaurantMean(const sdk::Settings& settings) : shrink_(settings.Number("shrink")) {}

  void Fit(const sdk::Call& call) override {
    means_.resize(call.restaurant_count());
    std::vector<float> counts(means_.size());
    double overall = 0;
    for (const MaitreRating& rating : call.ratings()) {
      means_[rating.restaurant] += rating.stars;
      counts[rating.restaurant] += 1;
      overall += static_cast<double>(rating.stars) / call.ratings().size();
    }
    for (size_t i = 0; i < means_.size(); ++i) {
      means_[i] = (means_[i] - counts[i] * overall) / (counts[i] + shrink_);
    }
  }

  void Apply(const sdk::Call& call) const override {
    WriteSignal(call, means_, call.WriteDense(1, call.candidate_count()).data());
  }

  void Transfer(sdk::State& state) override { state(means_); }

 private:
  float shrink_;
  std::vector<float> means_;
};

}  // namespace

const MaitreComponent* BiasComponent() { return sdk::Export<Bias>(); }
const MaitreComponent* RestaurantMeanComponent() { return sdk::Export<RestaurantMean>(); }

}  // namespace maitre::plugins
