#include "engine/taste/per_user/vote_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/status.h"
#include "engine/parallel.h"
#include "engine/taste/per_user/voting.h"

namespace maitre {
namespace {

constexpr size_t kMostShares = 100'000'000;  // 400 MB.

// Many restaurants have a vote share of 1. To break such ties, the fallback's chance is added with
// this weight.
constexpr float kTieBreak = 1e-4;

}  // namespace

absl::StatusOr<VoteTable> VoteTable::Fit(const Recipe& recipe, const Snapshot& snapshot,
                                         const Job& job) {
  VoteTable table;
  if (!IsPerUser(recipe)) return table;
  ASSIGN_OR_RETURN(const VotingRules rules, VotingRules::Of(recipe));
  const std::vector<absl::string_view> ids = ChooseVoters(snapshot, {}, rules);
  std::vector<uint32_t> restaurants(RestaurantsIn(snapshot).size());
  std::iota(restaurants.begin(), restaurants.end(), 0);
  if (ids.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("no user has ", rules.min_reviews,
                     " restaurant reviews with text and stars; lower the setting \"min_reviews\""));
  }
  if (ids.size() * restaurants.size() > kMostShares) {
    return absl::InvalidArgumentError(
        absl::StrCat("with this many restaurants the setting \"users\" can be at most ",
                     kMostShares / restaurants.size()));
  }

  job.Begin("tokenising", 0, 0.05);
  const ReviewPool pool(snapshot, {}, ids);
  std::vector<VoteShares> votes(ids.size());
  job.Begin("validating each user's pipelines", 0.05, 0.15);
  RETURN_IF_ERROR(TryParallelFor(ids.size(), [&](size_t i) -> absl::Status {
    ASSIGN_OR_RETURN(votes[i], pool.Validate(ids[i], rules.pipelines, job.seed));
    return absl::OkStatus();
  }));
  const std::vector<Calibration> curves = CalibrateShares(votes, rules.pipelines.size());

  table.threshold_ = rules.threshold;
  table.voters_.resize(ids.size());
  const Job counting = job.Begin("classing every review for each user", 0.15, 1);
  RETURN_IF_ERROR(TryParallelFor(ids.size(), [&](size_t i) -> absl::Status {
    const size_t chosen = votes[i].MostPrecise(rules.threshold);
    ASSIGN_OR_RETURN(auto shares,
                     pool.Shares(ids[i], {&rules.pipelines[chosen], 1}, restaurants, job.seed));
    table.voters_[i] = {Sha256::Of(ids[i]), curves[chosen], std::move(shares.front())};
    counting.Item(i, ids.size()).progress.Report(counting.stage, 1);
    return absl::OkStatus();
  }));
  std::ranges::sort(table.voters_, {}, &Voter::id);
  return table;
}

bool VoteTable::Rescore(absl::string_view user_id, Candidates candidates, Scores& scores) const {
  const auto found = std::ranges::equal_range(voters_, Sha256::Of(user_id), {}, &Voter::id);
  if (found.empty()) return false;
  const Voter& voter = found.front();
  for (size_t i = 0; i < scores.order.size(); ++i) {
    const size_t restaurant = candidates ? (*candidates)[i] : i;
    const float share = restaurant < voter.shares.size() ? voter.shares[restaurant] : kNoVotes;
    scores.order[i] = !candidates && share < threshold_
                          ? -INFINITY
                          : std::max(share, 0.0F) + kTieBreak * scores.like[i];
    if (share != kNoVotes) scores.like[i] = voter.chance(share);
  }
  return true;
}

}  // namespace maitre
