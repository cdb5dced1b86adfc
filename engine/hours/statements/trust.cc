#include "engine/hours/statements/trust.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "engine/parallel.h"

namespace maitre {
namespace {

using Features = Trust::Weights;

// A stated time is right if it is this near, so that 23:59 is midnight.
constexpr int kSameMinutes = 5;
// A listing is contradicted if a stated time is further from its own than this.
constexpr int kAuditMinutes = 15;
// No claim is surer than this, and no chance is taken to be nearer to 0 or 1.
constexpr float kLeastChance = 0.002;

// If the hours that bear a claim out have less than kRare of the chance, the likeliest kAdapted of
// the others are added with the stated time, and with kAdaptedShare of their own chance. So a
// stated closing time leaves the opening time as it was.
constexpr float kRare = 0.1;
constexpr size_t kAdapted = 3;
constexpr float kAdaptedShare = 0.1;

// The mean and the standard deviation of each weight before any data, in the order of FeaturesOf.
// The means were set so that a restaurant's only review is right 9 times in 10, one among a hundred
// about half of the time, and three nearly always, as counts in Yelp reviews suggest.
constexpr Features kPriorMean = {2.2, 1.2, 1, -0.6, -0.3, -2.5, 0.5, -0.5, 0.5};
constexpr Features kPriorDeviation = {0.4, 0.3, 0.3, 0.4, 0.15, 0.5, 0.2, 0.5, 0.3};
constexpr int kSweeps = 30;

float Sigmoid(float score) { return 1 / (1 + std::exp(-score)); }

float Dot(const Features& one, const Features& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.F);
}

// `before` is the chance that the model gave the claim.
Features FeaturesOf(const Claim& claim, uint32_t review_count, float before) {
  const float agree = claim.reviews;
  const float all = std::max<float>(review_count, agree);
  const float since = std::clamp<float>(claim.reviews_since, agree, all);
  before = std::clamp(before, kLeastChance, 1 - kLeastChance);
  constexpr int kFriday = 4;
  return {1, std::log(agree), static_cast<float>(claim.reviews >= 3), claim.loose / agree,
          std::log(std::sqrt(all * since) / agree), std::log1p(claim.opposition),
          // The model's view comes from the other reviews, and counts for less as more agree.
          std::log(before / (1 - before)) * (1 - agree / all) / agree,
          static_cast<float>(!claim.names_day && claim.day >= kFriday),
          static_cast<float>(claim.change)};
}

// Whether each candidate bears a statement out. A run of claims often has the same statement.
class Verdicts {
 public:
  struct Sums {
    float holds = 0;
    float fails = 0;
  };

  // The chances, on the claim's day, of the candidates of which it is true and false.
  Sums Judge(const Claim& claim, const DayChances& chances) {
    if (statement_ != claim.statement) signs_.clear();
    statement_ = claim.statement;
    for (const DayHours& hours : chances.candidates().subspan(signs_.size())) {
      const std::optional<bool> holds = Holds(claim.statement, hours, kSameMinutes);
      signs_.push_back(holds ? 2 * *holds - 1 : 0);
    }
    Sums sums;
    const absl::Span<const float> of_day = chances.Of(claim.day);
    for (size_t i = 0; i < signs_.size(); ++i) {
      sums.holds += signs_[i] > 0 ? of_day[i] : 0;
      sums.fails += signs_[i] < 0 ? of_day[i] : 0;
    }
    return sums;
  }

  // 1 if the last claim is true of a candidate, -1 if false, and 0 if it has no bearing.
  absl::Span<const int8_t> signs() const { return signs_; }

 private:
  std::optional<Statement> statement_;
  std::vector<int8_t> signs_;
};

// These hours, with a stated time in place of their own, or with a stated break.
std::optional<DayHours> Adapt(const DayHours& hours, const Statement& statement) {
  if (statement.denied) return std::nullopt;
  if (statement.kind == Statement::kClosed) return DayHours();
  if (statement.kind == Statement::kAllHours)
    return DayHours(std::array{DayHours::Shift{0, kMinutesPerDay}});
  if (statement.kind == Statement::kClosedDuring)
    return hours.WithBreak(statement.minute, statement.end);
  if (statement.kind != Statement::kOpensAt && statement.kind != Statement::kClosesAt)
    return std::nullopt;
  const bool opens = statement.kind == Statement::kOpensAt;
  std::vector<DayHours::Shift> shifts(hours.shifts().begin(), hours.shifts().end());
  std::erase_if(shifts, [&](const DayHours::Shift& shift) {
    return opens ? shift.closes <= statement.minute : shift.opens >= statement.minute;
  });
  if (shifts.empty()) return std::nullopt;
  (opens ? shifts.front().opens : shifts.back().closes) = statement.minute;
  if (shifts.back().closes - shifts.front().opens >= kMinutesPerDay) return std::nullopt;
  return DayHours(shifts);
}

void AddAdapted(const Claim& claim, absl::Span<const int8_t> signs, DayChances& chances) {
  std::array<std::pair<float, size_t>, kAdapted> likeliest = {};
  for (size_t i = 0; i < signs.size(); ++i) {
    const float chance = chances.Of(claim.day)[i];
    if (signs[i] >= 0 || chance <= likeliest.back().first) continue;
    likeliest.back() = {chance, i};
    std::ranges::sort(likeliest, std::greater());
  }
  for (const auto& [chance, i] : likeliest) {
    if (chance == 0) break;
    const std::optional<DayHours> adapted = Adapt(chances.candidates()[i], claim.statement);
    if (!adapted || *adapted == chances.candidates()[i]) continue;
    const size_t added = chances.Add(*adapted);
    chances.Of(claim.day)[added] += kAdaptedShare * chance;
  }
}

struct Example {
  Claim::Topic topic;
  Features features;
  bool holds;
  float weight;
};

// Finds the likeliest weights under the prior, by a Newton step for one weight at a time.
Trust::Weights Regress(absl::Span<const Example> examples) {
  Trust::Weights weights = kPriorMean;
  std::vector<float> scores;
  for (const Example& example : examples) scores.push_back(Dot(weights, example.features));
  for (size_t step = 0; step < kSweeps * weights.size(); ++step) {
    const size_t k = step % weights.size();
    double curvature = 1 / (kPriorDeviation[k] * kPriorDeviation[k]);
    double slope = (weights[k] - kPriorMean[k]) * curvature;
    for (size_t i = 0; i < examples.size(); ++i) {
      const float x = examples[i].features[k];
      if (x == 0) continue;
      slope += examples[i].weight * (Sigmoid(scores[i]) - examples[i].holds) * x;
      // The greatest curvature that the loss can have, so that no step overshoots.
      curvature += examples[i].weight * x * x / 4;
    }
    const float change = -slope / curvature;
    weights[k] += change;
    for (size_t i = 0; i < examples.size(); ++i) scores[i] += change * examples[i].features[k];
  }
  return weights;
}

}  // namespace

Trust::Trust() { weights_.fill(kPriorMean); }

void Trust::Fit(absl::Span<const Stated> restaurants, absl::FunctionRef<WeekHours(size_t)> listed,
                absl::FunctionRef<DayChances(size_t)> chances) {
  std::vector<std::vector<Example>> by_restaurant(restaurants.size());
  ParallelFor(restaurants.size(), [&](size_t i) {
    const Stated& stated = restaurants[i];
    if (stated.claims.empty()) return;
    const WeekHours truth = listed(i);
    const DayChances before = chances(i);
    Verdicts verdicts;
    for (const Claim& claim : stated.claims) {
      const std::optional<bool> holds =
          truth[claim.day] ? Holds(claim.statement, *truth[claim.day], kSameMinutes) : std::nullopt;
      const Verdicts::Sums sums = verdicts.Judge(claim, before);
      if (!holds || sums.holds + sums.fails == 0) continue;
      // The days of one statement are one observation.
      const float days = std::ranges::count(stated.claims, claim.statement, &Claim::statement);
      by_restaurant[i].push_back(
          {claim.topic,
           FeaturesOf(claim, stated.review_count, sums.holds / (sums.holds + sums.fails)), *holds,
           1 / days});
    }
  });
  std::array<std::vector<Example>, Claim::kTopics> by_topic;
  for (const std::vector<Example>& examples : by_restaurant) {
    for (const Example& example : examples) by_topic[example.topic].push_back(example);
  }
  ParallelFor(by_topic.size(), [&](size_t topic) { weights_[topic] = Regress(by_topic[topic]); });
}

float Trust::ChanceOf(const Claim& claim, uint32_t review_count, float before) const {
  return std::min(Sigmoid(Dot(weights_[claim.topic], FeaturesOf(claim, review_count, before))),
                  1 - kLeastChance);
}

void Trust::Reweigh(const Stated& stated, DayChances& chances) const {
  Verdicts verdicts;
  for (const Claim& claim : stated.claims) {
    Verdicts::Sums sums = verdicts.Judge(claim, chances);
    const float total = sums.holds + sums.fails;
    if (sums.fails == 0) continue;
    const float before = sums.holds / total;
    const float after = ChanceOf(claim, stated.review_count, before);
    // That reviews say so never makes it less likely.
    if (after <= before) continue;
    if (before < kRare) {
      AddAdapted(claim, verdicts.signs(), chances);
      sums = verdicts.Judge(claim, chances);
    }
    if (sums.holds == 0) continue;
    const std::array<double, 3> factors = {(1.0 - after) * total / sums.fails, 1,
                                           1.0 * after * total / sums.holds};
    const absl::Span<float> of_day = chances.Of(claim.day);
    for (size_t i = 0; i < of_day.size(); ++i) of_day[i] *= factors[verdicts.signs()[i] + 1];
  }
}

float Trust::Surprise(const Stated& stated, const WeekHours& listed) const {
  // The days of one topic are one mistake, so the worst of them counts. A time that is said of no
  // day in particular is contradicted only if no day has it.
  std::array<float, Claim::kTopics> worst = {};
  for (const Claim& claim : stated.claims) {
    const auto verdict = [&](const std::optional<DayHours>& hours) {
      return hours ? Holds(claim.statement, *hours, kAuditMinutes) : std::nullopt;
    };
    if (verdict(listed[claim.day]) != false) continue;
    if (!claim.names_day && std::ranges::count(listed, std::optional(true), verdict) > 0) continue;
    worst[claim.topic] =
        std::max(worst[claim.topic], -std::log1p(-ChanceOf(claim, stated.review_count, 0.5)));
  }
  return std::accumulate(worst.begin(), worst.end(), 0.F);
}

}  // namespace maitre
