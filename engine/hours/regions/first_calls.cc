#include "engine/hours/regions/first_calls.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "engine/hours/regions/similarity.h"
#include "maitre/names.h"

namespace maitre {
namespace {

// The time grows with the cube of these. With more candidates, an even sample is chosen from, and
// the rest follow it.
constexpr size_t kMaxCandidates = 1000;
constexpr size_t kMaxListed = 300;
// The part of a listing's noise that the branches of its chain are taken to share.
constexpr double kSharedByChain = kListingNoise / 2;

// The spread of a restaurant's hours according to its forecast. The constant keeps it above 0. The
// root did a little better than the variance on a city with altered hours.
double Uncertainty(absl::Span<const float> probabilities) {
  double sum = 0.01;
  for (const float probability : probabilities) sum += probability * (1 - probability);
  return std::sqrt(sum);
}

std::string ChainOf(const Callable& restaurant) {
  return std::string(sdk::FirstWords(sdk::NormalName(restaurant.name), 2));
}

std::vector<uint32_t> EvenSample(size_t size, size_t most) {
  std::vector<uint32_t> sample(std::min(size, most));
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = i * size / sample.size();
  return sample;
}

}  // namespace

std::vector<uint32_t> ChooseFirstCalls(absl::Span<const Callable> unlisted,
                                       absl::Span<const Callable> listed, size_t count) {
  if (unlisted.empty()) return {};
  const std::vector<uint32_t> candidates = EvenSample(unlisted.size(), kMaxCandidates);
  std::vector<absl::Span<const float>> forecasts;
  std::vector<std::string> chains;
  const auto add = [&](const Callable& restaurant) {
    forecasts.emplace_back(restaurant.probabilities);
    chains.push_back(ChainOf(restaurant));
  };
  for (const uint32_t i : candidates) add(unlisted[i]);
  for (const uint32_t i : EvenSample(listed.size(), kMaxListed)) add(listed[i]);

  Eigen::MatrixXd covariance(forecasts.size(), forecasts.size());
  Eigen::VectorXd noise(forecasts.size());
  for (size_t i = 0; i < forecasts.size(); ++i) {
    noise[i] = Uncertainty(forecasts[i]);
    for (size_t j = 0; j <= i; ++j) {
      const bool same_chain = i == j || (!chains[i].empty() && chains[i] == chains[j]);
      covariance(i, j) = covariance(j, i) =
          Similarity(forecasts[i], forecasts[j]) + (same_chain ? kSharedByChain : 0);
    }
  }
  noise *= (kListingNoise - kSharedByChain) / noise.mean();
  const auto observe = [&](size_t i) {
    const Eigen::VectorXd shared = covariance.col(i);
    covariance.noalias() -= shared * (shared / (shared[i] + noise[i])).transpose();
  };
  for (size_t i = candidates.size(); i < forecasts.size(); ++i) observe(i);

  std::vector<uint32_t> chosen;
  std::vector<bool> taken(unlisted.size());
  while (chosen.size() < std::min(count, candidates.size())) {
    size_t best = 0;
    double most = -1;
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (taken[candidates[i]]) continue;
      const double reduction =
          covariance.col(i).head(candidates.size()).squaredNorm() / (covariance(i, i) + noise[i]);
      if (reduction > most) std::tie(best, most) = std::pair(i, reduction);
    }
    observe(best);
    chosen.push_back(candidates[best]);
    taken[candidates[best]] = true;
  }
  for (uint32_t row = 0; row < unlisted.size() && chosen.size() < count; ++row) {
    if (!taken[row]) chosen.push_back(row);
  }
  return chosen;
}

}  // namespace maitre
