#include "engine/evaluation/metrics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "engine/parallel.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

constexpr double kNormal95 = 1.96;
constexpr size_t kResamples = 400;

// Approximates the 95% quantile of Student's t, to within 2% for 10 units or more.
double Student95(size_t units) { return kNormal95 + 2.4 / (units - 1); }

// The standard error of a figure over `counted` units. `shifts` says how far each unit moves it.
double StandardErrorOf(absl::Span<const double> shifts, size_t counted) {
  double squares = 0;
  for (const double shift : shifts) squares += shift * shift;
  return std::sqrt(squares * counted / (counted - 1));
}

// The AUC of outcomes that are sorted by score. Each counts weight_of(its unit) times.
template <typename WeightOf>
std::optional<double> SortedAuc(const std::vector<Outcome>& outcomes, const WeightOf& weight_of) {
  double hits = 0;
  double misses = 0;
  double wins = 0;
  for (size_t at = 0; at < outcomes.size();) {
    double tied[2] = {};
    for (const float score = outcomes[at].score;
         at < outcomes.size() && outcomes[at].score == score; ++at) {
      tied[outcomes[at].happened] += weight_of(outcomes[at].unit);
    }
    wins += tied[1] * (misses + tied[0] / 2);
    misses += tied[0];
    hits += tied[1];
  }
  if (hits == 0 || misses == 0) return std::nullopt;
  return wins / (hits * misses);
}

size_t UnitCount(const std::vector<Outcome>& outcomes) {
  return std::ranges::max(outcomes, {}, &Outcome::unit).unit + 1;
}

// Computes a figure and its bootstrap interval. `figure` is given a function that says how many
// times each unit was drawn.
template <typename Figure>
std::optional<Estimate> Bootstrap(const std::vector<Outcome>& outcomes, uint64_t seed,
                                  const Figure& figure) {
  const std::optional<double> whole = figure([](uint32_t) { return 1; });
  if (!whole) return std::nullopt;
  const size_t units = UnitCount(outcomes);
  std::vector<std::optional<double>> rounds(units > 1 ? kResamples : 0);
  ParallelFor(rounds.size(), [&](size_t round) {
    std::vector<uint32_t> drawn(units);
    for (size_t i = 0; i < units; ++i) ++drawn[sdk::Combine(seed, round * units + i) % units];
    rounds[round] = figure([&](uint32_t unit) { return drawn[unit]; });
  });
  std::vector<double> resampled;
  for (const std::optional<double> each : rounds) {
    if (each) resampled.push_back(*each);
  }
  Estimate estimate = {*whole, std::nullopt, outcomes.size()};
  if (resampled.empty()) return estimate;
  std::ranges::sort(resampled);
  const size_t tail = resampled.size() / 40;
  estimate.interval = {resampled[tail], resampled[resampled.size() - 1 - tail]};
  return estimate;
}

}  // namespace

double Estimate::StandardError() const {
  return interval ? (interval->second - interval->first) / (2 * kNormal95) : 0;
}

void Ratio::Add(double part, double whole) { units_.emplace_back(whole > 0 ? part : 0, whole); }

std::vector<double> Ratio::Shifts(double value) const {
  double wholes = 0;
  for (const auto& [part, whole] : units_) wholes += whole;
  std::vector<double> shifts;
  for (const auto& [part, whole] : units_) shifts.push_back((part - value * whole) / wholes);
  return shifts;
}

std::optional<Estimate> Ratio::Result() const {
  double parts = 0;
  double wholes = 0;
  size_t counted = 0;
  for (const auto& [part, whole] : units_) {
    parts += part;
    wholes += whole;
    counted += whole > 0;
  }
  if (counted == 0) return std::nullopt;
  Estimate estimate = {parts / wholes, std::nullopt, counted};
  if (counted == 1) return estimate;
  const double margin = kNormal95 * StandardErrorOf(Shifts(estimate.value), counted);
  auto& [low, high] = estimate.interval.emplace(estimate.value - margin, estimate.value + margin);
  const auto is_share = [](const auto& unit) {
    return 0 <= unit.first && unit.first <= unit.second;
  };
  if (std::ranges::all_of(units_, is_share)) {
    low = std::max(low, 0.0);
    high = std::min(high, 1.0);
  }
  return estimate;
}

std::optional<Estimate> Ratio::Less(const Ratio& other) const {
  const std::optional<Estimate> own = Result();
  const std::optional<Estimate> theirs = other.Result();
  if (!own || !theirs) return std::nullopt;
  Estimate gap = {own->value - theirs->value, std::nullopt, std::min(own->n, theirs->n)};
  if (gap.n < kFewestPairedUnits) return gap;
  std::vector<double> shifts = Shifts(own->value);
  std::ranges::transform(shifts, other.Shifts(theirs->value), shifts.begin(), std::minus());
  const double margin = Student95(gap.n) * StandardErrorOf(shifts, gap.n);
  gap.interval = {gap.value - margin, gap.value + margin};
  return gap;
}

std::optional<double> Auc(std::vector<Outcome> outcomes) {
  std::ranges::sort(outcomes, {}, &Outcome::score);
  return SortedAuc(outcomes, [](uint32_t) { return 1; });
}

std::optional<Estimate> AucWithInterval(std::vector<Outcome> outcomes, uint64_t seed) {
  std::ranges::sort(outcomes, {}, &Outcome::score);
  return Bootstrap(outcomes, seed,
                   [&](const auto& weight_of) { return SortedAuc(outcomes, weight_of); });
}

std::optional<Estimate> AucDifference(std::vector<Outcome> outcomes, std::vector<Outcome> others,
                                      uint64_t seed) {
  std::ranges::sort(outcomes, {}, &Outcome::score);
  std::ranges::sort(others, {}, &Outcome::score);
  std::optional<Estimate> gap = Bootstrap(outcomes, seed, [&](const auto& weight_of) {
    const std::optional<double> one = SortedAuc(outcomes, weight_of);
    const std::optional<double> other = SortedAuc(others, weight_of);
    return one && other ? std::optional(*one - *other) : std::nullopt;
  });
  if (gap && UnitCount(outcomes) < kFewestPairedUnits) gap->interval.reset();
  return gap;
}

Ratio CalibrationError(absl::Span<const Outcome> outcomes) {
  constexpr int kBands = 10;
  const auto band_of = [](const Outcome& outcome) {
    return std::clamp(static_cast<int>(outcome.score * kBands), 0, kBands - 1);
  };
  std::array<double, kBands> excess = {};
  for (const Outcome& outcome : outcomes)
    excess[band_of(outcome)] += outcome.score - outcome.happened;
  // An outcome adds to the error if it errs in the same direction as its band, and else lessens it.
  Ratio error;
  for (size_t at = 0; at < outcomes.size();) {
    const size_t first = at;
    double part = 0;
    for (; at < outcomes.size() && outcomes[at].unit == outcomes[first].unit; ++at) {
      const Outcome& outcome = outcomes[at];
      part += (excess[band_of(outcome)] < 0 ? -1 : 1) * (outcome.score - outcome.happened);
    }
    error.Add(part, at - first);
  }
  return error;
}

double LogLoss(float probability, bool happened) {
  return -std::log(std::max(happened ? probability : 1.0 - probability, 1e-3));
}

}  // namespace maitre
