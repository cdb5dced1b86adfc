// Scorers that read when the reviews were written. They pass over ratings with no date.
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/products.h"
#include "plugins/scorers/actions.h"
#include "plugins/scorers/biases.h"
#include "plugins/scorers/kernels.h"
#include "plugins/scorers/links.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

class Era : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "era",
        .kind = MAITRE_SCORER,
        .help =
            "Scores a restaurant by how many reviews it got in the periods when the user wrote "
            "theirs.",
        .parameters = {sdk::Integer("periods", "24", 1, 1000,
                                    "The number of periods to divide time into. Each holds the "
                                    "same number of ratings."),
                       sdk::Number("blur", "1", 0.01, 1000,
                                   "A rating also counts in nearby periods. Its weight falls by a "
                                   "factor of e over this many periods."),
                       sdk::Number("shrink", "3", 1e-3, 1e6,
                                   "Smooths each restaurant's counts, as if it had this many more "
                                   "ratings spread over all periods.")},
        .state_version = 2,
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
    std::vector<uint32_t> sample(std::min(days.size(), kMostDaysSorted));
    for (size_t i = 0; i < sample.size(); ++i) sample[i] = days[i * days.size() / sample.size()];
    std::ranges::sort(sample);
    for (int period = 1; period < periods_; ++period)
      ends_.push_back(sample[sample.size() * period / periods_]);

    Eigen::MatrixXf sharp = Eigen::MatrixXf::Zero(periods_, call.restaurant_count());
    for (const MaitreRating& rating : call.ratings()) {
      if (rating.day != 0) sharp(PeriodOf(rating), rating.restaurant) += 1;
    }
    Eigen::MatrixXf counts = blur_ * sharp;
    const Eigen::ArrayXf usual = (counts.rowwise().sum().array() + 1) / (days.size() + periods_);
    for (auto own : counts.colwise())
      own = (own.array() / usual + shrink_) / (own.sum() + shrink_) - 1;
    lifts_.resize(counts.size());
    Eigen::Map<Eigen::MatrixXf>(lifts_.data(), counts.cols(), periods_).noalias() =
        counts.transpose() * blur_;
  }

  void Apply(const sdk::Call& call) const override {
    const std::span<float> out = call.WriteDense(1, call.candidate_count());
    std::vector<float> active(periods_);
    for (const MaitreRating& rating : call.ratings()) active[PeriodOf(rating)] += rating.day != 0;
    const float dated = Sum(active);
    if (dated == 0) return;
    const size_t known = lifts_.size() / periods_;
    std::vector<float> lifts(out.size());
    for (int period = 0; period < periods_; ++period) {
      if (active[period] == 0) continue;
      WriteSignal(call, std::span(lifts_).subspan(period * known, known), lifts.data());
      AddMultiple(active[period], lifts.data(), out);
    }
    TakeLogs(out, 1 / dated);
  }

  void Transfer(sdk::State& state) override { state(ends_, lifts_); }

 private:
  // Enough to place the ends of the periods to a fraction of a percent.
  static constexpr size_t kMostDaysSorted = 20000;

  // A day after training falls in the last one.
  Eigen::Index PeriodOf(const MaitreRating& rating) const {
    return std::ranges::upper_bound(ends_, rating.day) - ends_.begin();
  }

  int periods_;
  float shrink_;
  Eigen::MatrixXf blur_;
  std::vector<uint32_t> ends_;
  // A periods x restaurants matrix. Each entry is the restaurant's share of that period's ratings,
  // divided by its share of all ratings, minus 1. The blur of the user's ratings is applied to it
  // in advance, so a request reads only the user's own periods.
  std::vector<float> lifts_;
};

class Companions : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "companions",
        .kind = MAITRE_SCORER,
        .help =
            "Finds people who reviewed the user's restaurants on about the same days as the user, "
            "and scores a restaurant by their reviews of it.",
        .parameters =
            Biases::Parameters({sdk::Choice("by", "visits", "visits|stars",
                                            "Score by whether those people reviewed the "
                                            "restaurant, or by the stars that they gave it."),
                                sdk::Number("days", "4", 0.1, 365,
                                            "Two reviews that are this many days apart count 1/e "
                                            "as much as two on the same day."),
                                sdk::Number("crowd", "2", 1e-3, 1e6,
                                            "With by=stars, pulls the score toward 0, as if an "
                                            "average rating of this weight were added.")}),
        .state_version = 2,
    };
  }

  explicit Companions(const sdk::Settings& settings)
      : biases_(settings, Biases::Scale::kLiking),
        by_stars_(settings.Text("by") == "stars"),
        crowd_(settings.Number("crowd")) {
    const float days = settings.Number("days");
    for (int gap = 0; gap <= static_cast<int>(3 * days); ++gap)
      closeness_.push_back(std::exp(-gap / days));
  }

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
    for (std::vector<Visit>& visits : visitors_) std::ranges::stable_sort(visits, {}, &Visit::day);
  }

  void Apply(const sdk::Call& call) const override {
    const std::vector<sdk::Entry> company = CompanyOf(call.ratings());
    // Writes, for each candidate, the sum of of_visit(weight, place) over the company's visits.
    const auto write = [&](float* out, const auto& of_visit) {
      WriteSums(call, places_.columns, out, [&](std::span<float> sums) {
        for (const auto [person, weight] : company) {
          for (size_t at = places_.starts[person]; at < places_.starts[person + 1]; ++at)
            sums[places_.indices[at]] += of_visit(weight, at);
        }
        // The user may be one of the people, and is no evidence for their own restaurants.
        for (const MaitreRating& rating : call.ratings()) {
          if (rating.restaurant < sums.size()) sums[rating.restaurant] = 0;
        }
      });
    };
    const std::span<float> out = call.WriteDense(1, call.candidate_count());
    if (company.empty()) return;
    write(out.data(), [](float weight, size_t) { return weight; });
    if (!by_stars_) return TakeLogs(out);
    std::vector<float> totals(out.size());
    write(totals.data(), [&](float weight, size_t at) { return weight * places_.values[at]; });
    for (size_t i = 0; i < out.size(); ++i) out[i] = totals[i] / (out[i] + crowd_);
  }

  void Transfer(sdk::State& state) override { state(visitors_, places_); }

 private:
  struct Visit {
    uint32_t day;
    uint32_t person;  // A row of places_.
  };

  // A review with more than this many others close in time is skipped. Such coincidences say
  // little, and take long to serve.
  static constexpr ptrdiff_t kLargestCrowd = 50;

  // Returns the people who reviewed one of the user's restaurants at about the same time as the
  // user, each with a weight.
  std::vector<sdk::Entry> CompanyOf(Ratings history) const {
    const uint32_t reach = closeness_.size() - 1;
    std::vector<sdk::Entry> company;
    for (const MaitreRating& rating : history) {
      if (rating.day == 0 || rating.restaurant >= visitors_.size()) continue;
      const std::vector<Visit>& visits = visitors_[rating.restaurant];
      const auto first = std::ranges::lower_bound(visits, rating.day - std::min(reach, rating.day),
                                                  {}, &Visit::day);
      const auto last = std::ranges::upper_bound(visits, rating.day + reach, {}, &Visit::day);
      if (last - first > kLargestCrowd) continue;
      for (const auto [day, person] : std::span(first, last))
        company.push_back({person, closeness_[std::abs(int64_t{day} - rating.day)]});
    }
    MergeColumns(company);
    // The weight is squared, as one coincidence may be chance, but several suggest a companion.
    for (sdk::Entry& person : company) person.value *= person.value;
    return company;
  }

  Biases biases_;  // Only for fitting.
  bool by_stars_;
  float crowd_;
  std::vector<float> closeness_;              // Of two visits, by the days between them.
  std::vector<std::vector<Visit>> visitors_;  // Of each restaurant, by day.
  SparseMatrix places_;                       // people x restaurants, with residuals only by stars.
};

}  // namespace

const MaitreComponent* CompanionsComponent() { return sdk::Export<Companions>(); }
const MaitreComponent* EraComponent() { return sdk::Export<Era>(); }

}  // namespace maitre::plugins
