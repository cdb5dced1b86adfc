// Scorers that read when the reviews were written. They pass over ratings with no date.
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/products.h"
#include "plugins/scorers/biases.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

class Era : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "era",
        .kind = MAITRE_SCORER,
        .help = "How busy the restaurant was in the periods when the user was writing.",
        .parameters = {sdk::Integer("periods", "24", 1, 1000,
                                    "Cut the dates into this many runs of equally many ratings."),
                       sdk::Number("blur", "1", 0.01, 1000,
                                   "The periods over which a rating's weight falls by e."),
                       sdk::Number("shrink", "3", 1e-3, 1e6,
                                   "Spread this many ratings evenly over a restaurant's periods.")},
    };
  }

  explicit Era(const sdk::Settings& settings)
      : periods_(settings.Integer("periods")),
        shrink_(settings.Number("shrink")),
        blur_(periods_, periods_) {
    const float reach = settings.Number("blur");
    for (int from = 0; from < periods_; ++from) {
      for (int to = 0; to < periods_; ++to)
        blur_(to, from) = std::exp(-std::abs(to - from) / reach);
      blur_.col(from) /= blur_.col(from).sum();
    }
  }

  void Fit(const sdk::Call& call) override {
    std::vector<uint32_t> days;
    for (const MaitreRating& rating : call.ratings()) {
      if (rating.day != 0) days.push_back(rating.day);
    }
    if (days.empty()) return;
    std::ranges::sort(days);
    for (int period = 1; period < periods_; ++period)
      ends_.push_back(days[days.size() * period / periods_]);

    Eigen::MatrixXf counts = Eigen::MatrixXf::Zero(periods_, call.restaurant_count());
    for (const MaitreRating& rating : call.ratings()) {
      if (rating.day != 0) counts.col(rating.restaurant) += blur_.col(PeriodOf(rating));
    }
    const Eigen::ArrayXf usual = (counts.rowwise().sum().array() + 1) / (days.size() + periods_);
    lifts_.resize(counts.size());
    Eigen::Map<Eigen::MatrixXf> lifts(lifts_.data(), counts.cols(), periods_);
    for (Eigen::Index i = 0; i < counts.cols(); ++i)
      lifts.row(i) = (counts.col(i).array() / usual + shrink_) / (counts.col(i).sum() + shrink_);
  }

  void Apply(const sdk::Call& call) const override {
    float* out = call.WriteDense(1, call.candidate_count()).data();
    Eigen::VectorXf active = Eigen::VectorXf::Zero(periods_);
    for (const MaitreRating& rating : call.ratings()) {
      if (rating.day != 0) active += blur_.col(PeriodOf(rating));
    }
    if (active.sum() == 0) return;
    active /= active.sum();
    Eigen::ArrayXf scores = Eigen::ArrayXf::Zero(lifts_.size() / periods_);
    const MaitreBlock row = {
        1, static_cast<uint32_t>(periods_), nullptr, nullptr, nullptr, active.data()};
    AddProduct(call, {&row, 1}, lifts_.data(), scores.size(), scores.data());
    scores = scores.log();
    WriteSignal(call, {scores.data(), static_cast<size_t>(scores.size())}, out);
  }

  void Transfer(sdk::State& state) override { state(ends_, lifts_); }

 private:
  // A day after training falls in the last one.
  Eigen::Index PeriodOf(const MaitreRating& rating) const {
    return std::ranges::upper_bound(ends_, rating.day) - ends_.begin();
  }

  int periods_;
  float shrink_;
  Eigen::MatrixXf blur_;
  std::vector<uint32_t> ends_;
  // periods x restaurants: a restaurant's share of a period's ratings, over its share of all.
  std::vector<float> lifts_;
};

class Companions : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "companions",
        .kind = MAITRE_SCORER,
        .help = "Follows those who reviewed the user's restaurants on about the same days.",
        .parameters = Biases::Parameters(
            {sdk::Choice("by", "visits", "visits|stars",
                         "Whether they went, or what they made of it."),
             sdk::Number("days", "4", 0.1, 365,
                         "The gap over which a coincidence's weight falls by e."),
             sdk::Number("crowd", "2", 1e-3, 1e6,
                         "By stars: the weight of an average rating beside theirs.")}),
    };
  }

  explicit Companions(const sdk::Settings& settings)
      : biases_(settings, Biases::Scale::kLiking),
        by_stars_(settings.Text("by") == "stars"),
        days_(settings.Number("days")),
        crowd_(settings.Number("crowd")) {}

  void Fit(const sdk::Call& call) override {
    if (by_stars_) biases_.Fit(call.ratings(), call.restaurant_count());
    visitors_.resize(call.restaurant_count());
    places_.columns = call.restaurant_count();
    ForUsers(call.ratings(), [&](Ratings history) {
      if (history.size() == 1 || std::ranges::none_of(history, &MaitreRating::day)) return;
      for (const MaitreRating& rating : history) {
        if (rating.day != 0) visitors_[rating.restaurant].push_back({rating.day, places_.rows()});
        places_.indices.push_back(rating.restaurant);
      }
      if (by_stars_)
        std::ranges::copy(biases_.Residuals(history), std::back_inserter(places_.values));
      places_.starts.push_back(places_.indices.size());
    });
    places_.values.resize(places_.indices.size());
    for (std::vector<Visit>& visits : visitors_) std::ranges::stable_sort(visits, {}, &Visit::day);
  }

  void Apply(const sdk::Call& call) const override {
    std::vector<sdk::Entry> met = Coincidences(call.ratings());
    std::ranges::stable_sort(met, {}, &sdk::Entry::column);
    Eigen::ArrayXf weights = Eigen::ArrayXf::Zero(places_.columns);
    Eigen::ArrayXf scores = weights;
    for (size_t i = 0; i < met.size();) {
      const uint32_t person = met[i].column;
      float closeness = 0;
      for (; i < met.size() && met[i].column == person; ++i) closeness += met[i].value;
      // Squared, as one coincidence is chance and several are company.
      const float weight = closeness * closeness;
      const sdk::BlockRow theirs = places_.Row(person);
      for (size_t j = 0; j < theirs.size; ++j) {
        weights[theirs.indices[j]] += weight;
        scores[theirs.indices[j]] += weight * theirs.values[j];
      }
    }
    if (by_stars_) {
      scores /= weights + crowd_;
    } else {
      scores = (weights + 1).log();
    }
    // The user may be one of the people, and is no evidence for their own restaurants.
    for (const MaitreRating& rating : call.ratings()) {
      if (rating.restaurant < places_.columns) scores[rating.restaurant] = 0;
    }
    WriteSignal(call, {scores.data(), places_.columns},
                call.WriteDense(1, call.candidate_count()).data());
  }

  void Transfer(sdk::State& state) override { state(visitors_, places_); }

 private:
  struct Visit {
    uint32_t day;
    uint32_t person;  // A row of places_.
  };

  // Bounds the time to serve where a restaurant has crowds of reviews a day, which say little.
  static constexpr ptrdiff_t kLargestCrowd = 50;

  // A person and a weight, for each visit near one of the user's.
  std::vector<sdk::Entry> Coincidences(Ratings history) const {
    const uint32_t reach = 3 * days_;
    std::vector<sdk::Entry> met;
    for (const MaitreRating& rating : history) {
      if (rating.day == 0 || rating.restaurant >= visitors_.size()) continue;
      const std::vector<Visit>& visits = visitors_[rating.restaurant];
      const auto first = std::ranges::lower_bound(visits, rating.day - std::min(reach, rating.day),
                                                  {}, &Visit::day);
      const auto last = std::ranges::upper_bound(visits, rating.day + reach, {}, &Visit::day);
      if (last - first > kLargestCrowd) continue;
      for (const Visit& visit : std::span(first, last)) {
        const float gap = std::max(visit.day, rating.day) - std::min(visit.day, rating.day);
        met.push_back({visit.person, std::exp(-gap / days_)});
      }
    }
    return met;
  }

  Biases biases_;  // Only for fitting.
  bool by_stars_;
  float days_;
  float crowd_;
  std::vector<std::vector<Visit>> visitors_;  // Of each restaurant, by day.
  SparseMatrix places_;                       // people x restaurants; by stars, of residuals.
};

}  // namespace

const MaitreComponent* CompanionsComponent() { return sdk::Export<Companions>(); }
const MaitreComponent* EraComponent() { return sdk::Export<Era>(); }

}  // namespace maitre::plugins
