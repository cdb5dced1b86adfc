// Scorers of where a person would go, whatever stars they would give.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/scorers/kernels.h"
#include "plugins/scorers/links.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

// Links the columns of a matrix that share enough users, by their cosine with a shrunk denominator.
SparseMatrix LinkVisits(const sdk::Call& call, const SparseMatrix& visits, size_t most,
                        float shrink, bool keep_own, float fewest_users) {
  std::vector<float> squares(visits.columns);
  for (size_t i = 0; i < visits.values.size(); ++i)
    squares[visits.indices[i]] += visits.values[i] * visits.values[i];
  return Link(call, visits, most, [&](const Overlap& pair) {
    if (pair.from == pair.to ? !keep_own : pair.users < fewest_users) return 0.0F;
    return pair.product / (std::sqrt(squares[pair.from] * squares[pair.to]) + shrink);
  });
}

// Scores are given as the log of their ratio to their mean, so that they compare between a user
// with three reviews and one with three hundred. This is the scale for that log. `floor` is the
// ratio that a zero stands for.
float ScaleOf(std::span<const float> scores, float floor) {
  const float total = Sum(scores);
  return total > 0 ? scores.size() / (total * floor) : 0;
}

// One vote from each rating, for column_of(its restaurant).
std::vector<sdk::Entry> Votes(Ratings history, const auto& column_of) {
  std::vector<sdk::Entry> votes(history.size());
  for (size_t i = 0; i < votes.size(); ++i) votes[i] = {column_of(history[i].restaurant), 1};
  return votes;
}

class Covisits : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "covisits",
        .kind = MAITRE_SCORER,
        .help =
            "Scores a restaurant by how many reviewers it shares with the user's restaurants. A "
            "second signal is its number of ratings.",
        .parameters = {sdk::Number("pair_shrink", "5", 0, 1e6,
                                   "Is added to the denominator of each link, which weakens the "
                                   "links of restaurants with few reviews."),
                       sdk::Integer("links", "300", 1, 1e6,
                                    "The most links to keep for a restaurant."),
                       sdk::Number("floor", "1", 1e-6, 1e6,
                                   "Is added to each score before its log is taken, as a multiple "
                                   "of the mean score.")},
    };
  }

  explicit Covisits(const sdk::Settings& settings)
      : pair_shrink_(settings.Number("pair_shrink")),
        most_(settings.Integer("links")),
        floor_(settings.Number("floor")) {}

  void Fit(const sdk::Call& call) override {
    // Two visits say less of each other when the person goes everywhere.
    std::vector<float> weights;
    ForUsers(call.ratings(), [&](Ratings history) {
      weights.insert(weights.end(), history.size(),
                     1 / std::sqrt(std::sqrt(history.size() + 3.0F)));
    });
    const SparseMatrix visits = ByUser(call.ratings(), weights, call.restaurant_count());
    links_ = LinkVisits(call, visits, most_, pair_shrink_, /*keep_own=*/false, /*fewest_users=*/1);
    // Each of a user's restaurants then adds the same total to the scores, however many links it
    // has.
    NormaliseRows(links_);
    popularity_.resize(call.restaurant_count());
    for (const MaitreRating& rating : call.ratings()) popularity_[rating.restaurant] += 1;
    for (float& count : popularity_) count = std::log1p(count);
  }

  void Apply(const sdk::Call& call) const override {
    const size_t count = call.candidate_count();
    float* out = call.WriteDense(2, count).data();
    float scale = 0;
    WriteSums(call, links_.columns, out, [&](std::span<float> sums) {
      Spread(links_, Votes(call.ratings(), std::identity()), sums);
      scale = ScaleOf(sums, floor_);
    });
    TakeLogs({out, count}, scale);
    WriteSignal(call, popularity_, out + count,
                [&](uint32_t restaurant) { return std::log1p(call.reception(restaurant).count); });
  }

  void Transfer(sdk::State& state) override { state(links_, popularity_); }
  std::string ColumnName(uint32_t signal) const override {
    return signal == 0 ? "covisits" : "popularity";
  }

 private:
  float pair_shrink_;
  size_t most_;
  float floor_;
  SparseMatrix links_;
  std::vector<float> popularity_;
};

class Nearby : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "nearby",
        .kind = MAITRE_SCORER,
        .help =
            "Scores a restaurant by how many reviewers its area shares with the user's areas. A "
            "second signal is the number of restaurants in its area. Its input is the step area.",
        .parameters = {sdk::Integer("links", "100", 1, 1e6, "The most links to keep for an area."),
                       sdk::Number("floor", "0.3", 1e-6, 1e6,
                                   "Is added to each score before its log is taken, as a multiple "
                                   "of the mean score.")},
        .abilities = MAITRE_NEEDS_FEATURES,
        .state_version = 2,
    };
  }

  explicit Nearby(const sdk::Settings& settings)
      : most_(settings.Integer("links")), floor_(settings.Number("floor")) {}

  void Fit(const sdk::Call& call) override {
    const uint32_t nowhere = call.blocks().front().columns;
    sizes_.resize(nowhere + 1);
    for (uint32_t i = 0; i < call.restaurant_count(); ++i)
      sizes_[areas_.emplace_back(GroupOf(call, i))] += 1;
    for (float& size : sizes_) size = std::log(std::max(size, 1.0F));

    SparseMatrix visits = {.columns = nowhere + 1};
    ForUsers(call.ratings(), [&](Ratings history) {
      for (const MaitreRating& rating : history)
        visits.indices.push_back(areas_[rating.restaurant]);
      const auto first = visits.indices.begin() + visits.starts.back();
      std::sort(first, visits.indices.end());
      visits.indices.erase(std::unique(first, visits.indices.end()), visits.indices.end());
      visits.starts.push_back(visits.indices.size());
    });
    visits.values.assign(visits.indices.size(), 1);
    links_ = LinkVisits(call, visits, most_, 0, /*keep_own=*/true, kFewestLinkingUsers);
  }

  void Apply(const sdk::Call& call) const override {
    std::vector<float> scores(sizes_.size());
    const auto area_of = [&](uint32_t restaurant) {
      return restaurant < areas_.size() ? areas_[restaurant] : GroupOf(call, restaurant);
    };
    Spread(links_, Votes(call.ratings(), area_of), scores);
    TakeLogs(scores, ScaleOf(scores, floor_));
    const size_t count = call.candidate_count();
    float* out = call.WriteDense(2, count).data();
    for (size_t i = 0; i < count; ++i) {
      const uint32_t area = area_of(call.candidate(i));
      out[i] = scores[area];
      out[count + i] = sizes_[area];
    }
  }

  void Transfer(sdk::State& state) override { state(links_, sizes_, areas_); }
  std::string ColumnName(uint32_t signal) const override {
    return signal == 0 ? "nearness" : "area size";
  }

 private:
  size_t most_;
  float floor_;
  SparseMatrix links_;
  std::vector<float> sizes_;     // The log of each area's number of restaurants.
  std::vector<uint32_t> areas_;  // Of the restaurants known in training.
};

}  // namespace

const MaitreComponent* CovisitsComponent() { return sdk::Export<Covisits>(); }
const MaitreComponent* NearbyComponent() { return sdk::Export<Nearby>(); }

}  // namespace maitre::plugins
