#include "engine/evaluation/metrics.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/parallel.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

constexpr double kNormal95 = 1.96;
constexpr size_t kResamples = 400;

// Of outcomes in the order of their scores, each counted weight_of(its unit) times.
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

// Of figure(weight_of), with an interval from resampling the units of the outcomes.
template <typename Figure>
std::optional<Estimate> Bootstrap(const std::vector<Outcome>& outcomes, uint64_t seed,
                                  const Figure& figure) {
  const std::optional<double> whole = figure([](uint32_t) { return 1; });
  if (!whole) return std::nullopt;
  const size_t units = std::ranges::max(outcomes, {}, &Outcome::unit).unit + 1;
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

void Ratio::Add(double part, double whole) {
  if (whole > 0) units_.emplace_back(part, whole);
}

std::optional<Estimate> Ratio::Result() const {
  if (units_.empty()) return std::nullopt;
  double parts = 0;
  double wholes = 0;
  for (const auto& [part, whole] : units_) {
    parts += part;
    wholes += whole;
  }
  Estimate estimate = {parts / wholes, std::nullopt, units_.size()};
  if (estimate.n == 1) return estimate;
  double squares = 0;
  for (const auto& [part, whole] : units_) squares += std::pow(part - estimate.value * whole, 2);
  const double margin = kNormal95 * std::sqrt(squares * estimate.n / (estimate.n - 1)) / wholes;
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
  return Bootstrap(outcomes, seed, [&](const auto& weight_of) {
    const std::optional<double> one = SortedAuc(outcomes, weight_of);
    const std::optional<double> other = SortedAuc(others, weight_of);
    return one && other ? std::optional(*one - *other) : std::nullopt;
  });
}

double CalibrationError(absl::Span<const Outcome> outcomes) {
  constexpr int kBands = 10;
  std::array<double, kBands> excess = {};
  for (const Outcome& outcome : outcomes) {
    excess[std::clamp(static_cast<int>(outcome.score * kBands), 0, kBands - 1)] +=
        outcome.score - outcome.happened;
  }
  double error = 0;
  for (const double band : excess) error += std::abs(band);
  return error / std::max<size_t>(outcomes.size(), 1);
}

double LogLoss(float probability, bool happened) {
  return -std::log(std::max(happened ? probability : 1.0 - probability, 1e-3));
}

}  // namespace maitre
