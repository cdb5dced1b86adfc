#include "engine/hours/regions/first_calls.h"

#include <Eigen/Core>
#include <algorithm>
#include <tuple>
#include <utility>

#include "engine/hours/regions/similarity.h"

namespace maitre {
namespace {

// The time grows with the cube of these. With more candidates, an even sample is chosen from, and
// the rest follow it.
constexpr size_t kMaxCandidates = 1000;
constexpr size_t kMaxListed = 300;

// The variance of a restaurant's hours according to its forecast, summed over the week. The
// constant keeps it above 0.
double Uncertainty(absl::Span<const float> probabilities) {
  double sum = 0.01;
  for (const float probability : probabilities) sum += probability * (1 - probability);
  return sum;
}

std::vector<uint32_t> EvenSample(size_t size, size_t most) {
  std::vector<uint32_t> sample(std::min(size, most));
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = i * size / sample.size();
  return sample;
}

}  // namespace

std::vector<uint32_t> ChooseFirstCalls(const Block& unlisted, const Block& listed, size_t count) {
  if (unlisted.rows == 0) return {};
  const std::vector<uint32_t> candidates = EvenSample(unlisted.rows, kMaxCandidates);
  std::vector<absl::Span<const float>> forecasts;
  forecasts.reserve(candidates.size());
  for (const uint32_t row : candidates) forecasts.push_back(unlisted.Row(row));
  for (const uint32_t row : EvenSample(listed.rows, kMaxListed))
    forecasts.push_back(listed.Row(row));

  Eigen::MatrixXd covariance(forecasts.size(), forecasts.size());
  Eigen::VectorXd noise(forecasts.size());
  for (size_t i = 0; i < forecasts.size(); ++i) {
    noise[i] = Uncertainty(forecasts[i]);
    for (size_t j = 0; j <= i; ++j)
      covariance(i, j) = covariance(j, i) = Similarity(forecasts[i], forecasts[j]);
  }
  noise *= kListingNoise / noise.mean();
  const auto observe = [&](size_t i) {
    const Eigen::VectorXd shared = covariance.col(i);
    covariance.noalias() -= shared * (shared / (shared[i] + noise[i])).transpose();
  };
  for (size_t i = candidates.size(); i < forecasts.size(); ++i) observe(i);

  std::vector<uint32_t> chosen;
  std::vector<bool> taken(unlisted.rows);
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
  for (uint32_t row = 0; row < unlisted.rows && chosen.size() < count; ++row) {
    if (!taken[row]) chosen.push_back(row);
  }
  return chosen;
}

}  // namespace maitre
