#include "engine/taste/serving/ranking.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <utility>

#include "base/status.h"
#include "maitre/vectorised.h"

namespace maitre {
namespace {

// The first round scores this many candidates for each that is wanted, and each further round is
// this many times larger. On Yelp's reviews one round fills a list of ten for 19 people in 20.
constexpr size_t kGrowth = 3;
// The first round also scores this many for each action in the history. Every round reads the whole
// history, so with a long one a wider first round is cheaper than a second.
constexpr size_t kMorePerRating = 2;

constexpr size_t kLanes = 16;

// Raises peaks[i] to the highest value whose position is i modulo peaks.size().
MAITRE_VECTORISED void RaisePeaks(absl::Span<const float> values, absl::Span<float> peaks) {
  for (size_t first = 0; first < values.size(); first += peaks.size()) {
    const size_t size = std::min(peaks.size(), values.size() - first);
    for (size_t i = 0; i < size; ++i) peaks[i] = std::max(peaks[i], values[first + i]);
  }
}

// The first position from `at` on whose value reaches `least`, or else the end.
MAITRE_VECTORISED size_t FindReaching(absl::Span<const float> values, size_t at, float least) {
  for (; at + kLanes <= values.size(); at += kLanes) {
    uint32_t reaching = 0;
#pragma GCC unroll 1  // Or it is unrolled before it can become vector code.
    for (uint32_t i = 0; i < kLanes; ++i) reaching |= uint32_t{values[at + i] >= least} << i;
    if (reaching != 0) return at + std::countr_zero(reaching);
  }
  while (at < values.size() && values[at] < least) ++at;
  return at;
}

}  // namespace

absl::Status Ranking::UseModelOrder() {
  if (!model_.HasUpperBounds(history_)) {
    ASSIGN_OR_RETURN(Scores all, model_.Score(history_, catalogue_, candidates_));
    UseOrder(std::move(all));
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(rank_signals_, model_.RankSignals(history_, catalogue_, candidates_));
  ASSIGN_OR_RETURN(bounds_, model_.UpperBounds(history_, rank_signals_));
  return absl::OkStatus();
}

void Ranking::UseOrder(Scores scores) {
  known_ = std::move(scores);
  bounds_ = known_.order;
}

absl::StatusOr<Scores> Ranking::At(absl::Span<const uint32_t> positions) const {
  const auto pick = [&](const auto& all) {
    std::vector<std::decay_t<decltype(all[0])>> some(positions.size());
    std::ranges::transform(positions, some.begin(), [&](uint32_t i) { return all[i]; });
    return some;
  };
  if (!known_.like.empty()) return Scores{pick(known_.like), pick(known_.order)};
  const std::vector<uint32_t> numbers = candidates_ ? pick(*candidates_) : std::vector<uint32_t>();
  ASSIGN_OR_RETURN(std::vector<float> like,
                   model_.Chances(history_, catalogue_, candidates_ ? numbers : positions));
  if (!known_.order.empty()) return Scores{std::move(like), pick(known_.order)};
  return model_.Rank(history_, rank_signals_.Select(positions), std::move(like));
}

absl::StatusOr<std::vector<Ranked>> Ranking::Take(size_t count, float least_chance,
                                                  absl::FunctionRef<bool(uint32_t)> wanted) {
  const auto settled = [&] {
    return bar_ == -INFINITY || (scored_.size() >= count && scored_[count - 1].order >= bar_);
  };
  const size_t first =
      known_.order.empty() ? count * kGrowth + history_.actions.size() * kMorePerRating : count;
  for (size_t round = first; !settled(); round *= kGrowth) {
    std::vector<uint32_t> positions = TakeHighestBounds(round);
    std::erase_if(positions, std::not_fn(wanted));
    if (positions.empty()) continue;
    ASSIGN_OR_RETURN(const Scores scores, At(positions));
    scored_.reserve(scored_.size() + positions.size());
    for (size_t i = 0; i < positions.size(); ++i) {
      if (scores.like[i] >= least_chance)
        scored_.push_back({positions[i], scores.like[i], scores.order[i]});
    }
    std::ranges::sort(scored_, [](const Ranked& a, const Ranked& b) {
      return a.order > b.order || (a.order == b.order && a.position < b.position);
    });
  }
  const auto end = scored_.begin() + std::min(count, scored_.size());
  std::vector<Ranked> best(scored_.begin(), end);
  scored_.erase(scored_.begin(), end);
  return best;
}

std::vector<uint32_t> Ranking::TakeHighestBounds(size_t count) {
  // Split the bounds into 2 * count groups, and take the median of the groups' maxima as the bar.
  // At least `count` bounds reach it, and few more do. Unlike nth_element on all bounds, this has
  // no branches.
  const size_t groups = (2 * count + kLanes - 1) / kLanes * kLanes;
  bar_ = -INFINITY;
  if (groups < bounds_.size()) {
    std::vector<float> peaks(groups, -INFINITY);
    RaisePeaks(bounds_, absl::MakeSpan(peaks));
    std::ranges::nth_element(peaks, peaks.begin() + count - 1, std::greater());
    bar_ = peaks[count - 1];
  }
  const float least = std::max(bar_, std::numeric_limits<float>::lowest());
  std::vector<uint32_t> positions;
  positions.reserve(std::min(groups, bounds_.size()));
  for (size_t at = 0; (at = FindReaching(bounds_, at, least)) < bounds_.size(); ++at) {
    positions.push_back(at);
    bounds_[at] = -INFINITY;
  }
  return positions;
}

}  // namespace maitre
