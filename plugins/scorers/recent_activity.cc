#include <array>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/scorers/kernels.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

// A restaurant's mean stars is shrunk toward the overall mean, as if by this many more ratings.
constexpr float kStarsShrink = 3;

// The mean stars of all recent ratings, or 0 if there are none.
float MeanStars(std::span<const MaitreActivity> activities) {
  double ratings = 0;
  double stars = 0;
  for (const MaitreActivity& activity : activities) {
    ratings += activity.recent_ratings;
    stars += activity.recent_stars;
  }
  return ratings > 0 ? stars / ratings : 0;
}

// A restaurant's recent mean stars, less the mean of all.
float StarsAbove(float mean, const MaitreActivity& activity) {
  return (activity.recent_stars - mean * activity.recent_ratings) /
         (activity.recent_ratings + kStarsShrink);
}

// It reads the restaurants' activity, which the host keeps up to date, so it follows new reviews
// and events with no training.
class RecentActivity : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "recent_activity",
        .kind = MAITRE_SCORER,
        .help =
            "Scores a restaurant by its reviews and events: how many it has had ever and recently, "
            "the days since the first and the latest, and its recent mean stars.",
    };
  }

  void Fit(const sdk::Call& call) override { mean_stars_ = MeanStars(call.activities()); }

  void Apply(const sdk::Call& call) const override {
    const size_t count = call.candidate_count();
    const std::span<float> out = call.WriteDense(kSignals.size(), count);
    const std::span<const MaitreActivity> activities = call.activities();
    if (activities.empty()) return;
    for (size_t i = 0; i < count; ++i) {
      const MaitreActivity& activity = activities[call.candidate(i)];
      out[i] = activity.total;
      out[count + i] = activity.recent[0];
      out[2 * count + i] = activity.recent[1];
      out[3 * count + i] = activity.recent[2];
      out[4 * count + i] = activity.first_age;
      out[5 * count + i] = activity.last_age;
      out[6 * count + i] = mean_stars_ > 0 ? StarsAbove(mean_stars_, activity) : 0;
    }
    TakeLogs(out.first(4 * count), 1 / kWeightFloor);
    TakeLogs(out.subspan(4 * count, 2 * count), 1 / kDaysFloor);
  }

  void Transfer(sdk::State& state) override { state(mean_stars_); }
  std::string ColumnName(uint32_t signal) const override { return kSignals[signal]; }

 private:
  static constexpr std::array kSignals = {"popularity",
                                          "popularity in 30 days",
                                          "popularity in 120 days",
                                          "popularity in 365 days",
                                          "days since the first",
                                          "days since the latest",
                                          "recent stars"};
  // Each is added before a log is taken, so that differences below it matter little.
  static constexpr float kWeightFloor = 0.3;
  static constexpr float kDaysFloor = 10;

  float mean_stars_ = 0;
};

// Unlike RecentActivity, it ignores events, so that it can be a signal for the chance of a like.
class RatingTrend : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "rating_trend",
        .kind = MAITRE_SCORER,
        .help =
            "Scores a restaurant by its number of ratings ever and recently, and by its recent "
            "mean stars, as they were in training.",
    };
  }

  void Fit(const sdk::Call& call) override {
    mean_stars_ = MeanStars(call.activities());
    trained_.assign(call.activities().begin(), call.activities().end());
    trained_.resize(call.restaurant_count());
    for (MaitreActivity& activity : trained_) activity.total = 0;
    for (const MaitreRating& rating : call.ratings()) trained_[rating.restaurant].total += 1;
  }

  void Apply(const sdk::Call& call) const override {
    const size_t count = call.candidate_count();
    const std::span<float> out = call.WriteDense(kSignals.size(), count);
    for (size_t i = 0; i < count; ++i) {
      // All the ratings of a restaurant that is newer than the model count as recent.
      const auto [ratings, stars] = call.reception(call.candidate(i));
      const MaitreActivity activity =
          call.candidate(i) < trained_.size()
              ? trained_[call.candidate(i)]
              : MaitreActivity{
                    .total = ratings, .recent_ratings = ratings, .recent_stars = ratings * stars};
      out[i] = activity.total;
      out[count + i] = activity.recent_ratings;
      out[2 * count + i] = StarsAbove(mean_stars_, activity);
    }
    TakeLogs(out.first(2 * count));
  }

  void Transfer(sdk::State& state) override { state(mean_stars_, trained_); }
  std::string ColumnName(uint32_t signal) const override { return kSignals[signal]; }

 private:
  static constexpr std::array kSignals = {"ratings", "recent ratings", "recent stars"};

  float mean_stars_ = 0;
  std::vector<MaitreActivity> trained_;  // `total` counts only ratings.
};

}  // namespace

const MaitreComponent* RatingTrendComponent() { return sdk::Export<RatingTrend>(); }
const MaitreComponent* RecentActivityComponent() { return sdk::Export<RecentActivity>(); }

}  // namespace maitre::plugins
