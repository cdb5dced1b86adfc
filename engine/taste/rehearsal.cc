#include "engine/taste/rehearsal.h"

#include <algorithm>
#include <numeric>

#include "engine/parallel.h"
#include "engine/records/status.h"

namespace maitre {
namespace {

constexpr size_t kFolds = 5;
// The classifiers have about a dozen weights each, and gain nothing from more targets than this.
constexpr std::array<size_t, kTierStarts.size()> kMostTargets = {4000, 5000, 20000};
// The text of a target is lost to the features, so a tier takes at most one rating in this many.
constexpr std::array<size_t, kTierStarts.size()> kTargetOneIn = {16, 16, 4};
// But in a small dataset it may take this many, as the classifiers need them more.
constexpr size_t kAlwaysAllowed = 100;
// With fewer, a tier's own weights are noisier than those of all tiers are wrong.
constexpr size_t kFewestTargets = 1000;
// Keeps a few very heavy users from being all of the targets.
constexpr size_t kMaxTargetsPerUser = 50;
constexpr size_t kDrawsPerLike = 24;

// Adds a row for each candidate.
void AppendRows(const Signals& signals, size_t candidates, Block& table) {
  const std::vector<MaitreBlock> columns = signals.Columns();
  table.columns = columns.size();
  table.rows += candidates;
  for (size_t i = 0; i < candidates; ++i) {
    for (const MaitreBlock& column : columns) table.values.push_back(column.values[i]);
  }
}

// One fold: scorers that have not seen its targets, and the rows that they give.
class Fold {
 public:
  Fold(const Histories& histories, const Catalogue& catalogue, const Scorers& like,
       const Scorers& rank, bool draw)
      : histories_(histories),
        catalogue_(catalogue),
        like_(like.Unfitted()),
        rank_(rank.Unfitted()),
        draw_(draw) {}

  absl::StatusOr<Rehearsal> Run(absl::Span<const uint32_t> targets, const Job& job) {
    held_.resize(histories_.ratings.size());
    for (const uint32_t target : targets) held_[target] = true;
    std::vector<MaitreRating> rest;
    for (size_t i = 0; i < held_.size(); ++i) {
      if (!held_[i]) rest.push_back(histories_.ratings[i]);
    }
    RETURN_IF_ERROR(like_.Fit(rest, catalogue_, job));
    RETURN_IF_ERROR(rank_.Fit(rest, catalogue_, job));
    for (size_t i = 0; i < targets.size(); ++i) {
      const uint32_t user = histories_.ratings[targets[i]].user;
      if (i > 0 && user == histories_.ratings[targets[i - 1]].user) continue;
      RETURN_IF_ERROR(AddUser(user, sdk::Combine(job.seed, user)));
    }
    return std::move(rows_);
  }

 private:
  absl::Status AddUser(uint32_t user, uint64_t seed) {
    const absl::Span<const MaitreRating> all = histories_.RatingsOf(user);
    std::vector<MaitreRating> history;
    std::vector<MaitreRating> targets;
    for (const MaitreRating& rating : all)
      (held_[&rating - histories_.ratings.data()] ? targets : history).push_back(rating);
    std::vector<uint32_t> candidates;
    for (const MaitreRating& target : targets) {
      const uint32_t group = rows_.tiers.size();
      const auto add = [&](uint32_t restaurant, bool liked) {
        candidates.push_back(restaurant);
        rows_.liked.values.values.push_back(liked);
        rows_.liked.groups.push_back(group);
        rows_.tiers.push_back(TierOf(history.size()));
      };
      add(target.restaurant, Likes(target));
      for (size_t i = 0; draw_ && Likes(target) && i < kDrawsPerLike; ++i) {
        const uint32_t drawn = sdk::Combine(sdk::Combine(seed, group), i) % catalogue_.size;
        if (!std::ranges::binary_search(all, drawn, {}, &MaitreRating::restaurant))
          add(drawn, false);
      }
    }
    ASSIGN_OR_RETURN(const Signals like, like_.Score(history, catalogue_, candidates));
    ASSIGN_OR_RETURN(const Signals rank, rank_.Score(history, catalogue_, candidates));
    AppendRows(like, candidates.size(), rows_.like_signals);
    AppendRows(rank, candidates.size(), rows_.rank_signals);
    return absl::OkStatus();
  }

  const Histories& histories_;
  const Catalogue& catalogue_;
  Scorers like_;
  Scorers rank_;
  bool draw_;
  std::vector<bool> held_;
  Rehearsal rows_;
};

}  // namespace

size_t TierOf(size_t rating_count) {
  return std::ranges::upper_bound(kTierStarts, rating_count) - kTierStarts.begin() - 1;
}

std::vector<uint32_t> ChooseTargets(const Histories& histories) {
  // In the top tier the heaviest users come first. In the others the order is by chance.
  std::vector<uint32_t> users(histories.users.size());
  std::iota(users.begin(), users.end(), 0);
  std::ranges::sort(users, std::greater(), [&](uint32_t user) {
    const size_t count = histories.users[user].rating_count;
    return std::pair(count > kTierStarts.back() ? count : 0, sdk::Combine(0, user));
  });

  std::array<size_t, kTierStarts.size()> taken = {};
  std::vector<uint32_t> targets;
  for (const uint32_t number : users) {
    const Histories::User& user = histories.users[number];
    if (user.rating_count == 0) continue;
    const size_t tier = TierOf(user.rating_count - 1);
    if (taken[tier] >= std::clamp(histories.ratings.size() / kTargetOneIn[tier], kAlwaysAllowed,
                                  kMostTargets[tier]))
      continue;
    std::vector<uint32_t> own;
    for (uint32_t i = user.first; i < user.first + user.rating_count; ++i) {
      if (histories.reviews[i] != Histories::kNoSingleReview) own.push_back(i);
    }
    const size_t count = std::min(own.size(), kMaxTargetsPerUser);
    for (size_t pick = 0; pick < count; ++pick) targets.push_back(own[pick * own.size() / count]);
    taken[tier] += count;
  }
  std::ranges::sort(targets);
  return targets;
}

absl::StatusOr<Rehearsal> Rehearsal::Run(const Histories& histories,
                                         absl::Span<const uint32_t> targets,
                                         const Catalogue& catalogue, const Scorers& like,
                                         const Scorers& rank, bool draw, const Job& job) {
  std::vector<std::vector<uint32_t>> held(kFolds);
  for (const uint32_t target : targets)
    held[sdk::Combine(job.seed, target) % kFolds].push_back(target);
  std::vector<Rehearsal> folds(kFolds);
  RETURN_IF_ERROR(TryParallelFor(kFolds, [&](size_t i) -> absl::Status {
    ASSIGN_OR_RETURN(
        folds[i], Fold(histories, catalogue, like, rank, draw).Run(held[i], job.Item(i, kFolds)));
    return absl::OkStatus();
  }));

  Rehearsal all;
  for (const Rehearsal& fold : folds) {
    if (fold.tiers.empty()) continue;
    for (const uint32_t group : fold.liked.groups)
      all.liked.groups.push_back(all.tiers.size() + group);
    all.tiers.insert(all.tiers.end(), fold.tiers.begin(), fold.tiers.end());
    for (const auto table : {&Rehearsal::like_signals, &Rehearsal::rank_signals}) {
      (all.*table).columns = (fold.*table).columns;
      (all.*table).Append(fold.*table);
    }
    all.liked.values.Append(fold.liked.values);
  }
  all.liked.values.rows = all.like_signals.rows;
  all.liked.values.columns = 1;
  return all;
}

std::vector<uint32_t> Rehearsal::TargetRows(size_t tier) const {
  std::vector<uint32_t> all;
  std::vector<uint32_t> own;
  for (uint32_t row = 0; row < tiers.size(); ++row) {
    if (liked.groups[row] != row) continue;
    all.push_back(row);
    if (tiers[row] == tier) own.push_back(row);
  }
  return own.size() >= kFewestTargets ? own : all;
}

std::vector<uint32_t> Rehearsal::ChoiceRows(size_t tier) const {
  std::vector<uint32_t> rows;
  for (const uint32_t target : TargetRows(tier)) {
    if (liked.values.values[target] == 0) continue;
    for (uint32_t row = target; row < tiers.size() && liked.groups[row] == target; ++row)
      rows.push_back(row);
  }
  return rows;
}

}  // namespace maitre
