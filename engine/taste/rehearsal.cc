#include "engine/taste/rehearsal.h"

#include <algorithm>
#include <utility>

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

absl::Status UnsteadySignals() {
  return absl::InternalError("a scorer's number of signals changed from one call to another");
}

// The ratings less some targets, and what to ask of scorers that have seen only those.
class Fold {
 public:
  Fold() = default;
  // With `draw`, a liked target competes with some of the catalogue's restaurants.
  Fold(const Histories& histories, absl::Span<const uint32_t> targets, uint32_t restaurant_count,
       bool draw, uint64_t seed) {
    const MaitreRating* const all = histories.ratings.data();
    rest_.reserve(histories.ratings.size() - targets.size());
    size_t copied = 0;
    for (const uint32_t target : targets) {
      rest_.insert(rest_.end(), all + std::exchange(copied, target + 1), all + target);
    }
    rest_.insert(rest_.end(), all + copied, all + histories.ratings.size());

    for (size_t first = 0, last = 0; first < targets.size(); first = last) {
      const uint32_t user = all[targets[first]].user;
      while (last < targets.size() && all[targets[last]].user == user) ++last;
      const absl::Span<const MaitreRating> rated = histories.RatingsOf(user);
      const size_t first_row = candidates_.size();
      for (const uint32_t target : targets.subspan(first, last - first)) {
        const uint32_t group = candidates_.size();
        AddRow(all[target].restaurant, Likes(all[target]), group);
        for (size_t i = 0; draw && Likes(all[target]) && i < kDrawsPerLike; ++i) {
          const uint32_t drawn = sdk::Combine(sdk::Combine(seed, target), i) % restaurant_count;
          if (!std::ranges::binary_search(rated, drawn, {}, &MaitreRating::restaurant))
            AddRow(drawn, false, group);
        }
      }
      const Query& query = queries_.emplace_back(Query{histories.users[user].first - first,
                                                       rated.size() - (last - first), first_row,
                                                       candidates_.size() - first_row});
      tiers_.resize(candidates_.size(), TierOf(query.rating_count));
    }
  }

  size_t rows() const { return candidates_.size(); }

  void AppendLabels(Rehearsal& all) const {
    for (const uint32_t group : groups_) all.liked.groups.push_back(all.tiers.size() + group);
    all.tiers.insert(all.tiers.end(), tiers_.begin(), tiers_.end());
    all.liked.values.values.insert(all.liked.values.values.end(), liked_.begin(), liked_.end());
  }

  // Fits a single scorer, and gives rows x signals.
  absl::StatusOr<Block> Try(Scorers scorer, const Catalogue& catalogue, const Job& job) const {
    RETURN_IF_ERROR(scorer.Fit(rest_, catalogue, job));
    Block table;
    for (const Query& query : queries_) {
      ASSIGN_OR_RETURN(
          const Signals signals,
          scorer.Score(absl::MakeSpan(rest_).subspan(query.first_rating, query.rating_count),
                       catalogue,
                       absl::MakeSpan(candidates_).subspan(query.first_row, query.row_count)));
      const Block& block = signals.blocks.front();
      if (table.rows == 0) table = Block::Dense(rows(), block.rows);
      if (table.columns != block.rows) return UnsteadySignals();
      for (size_t signal = 0; signal < block.rows; ++signal) {
        for (size_t i = 0; i < query.row_count; ++i)
          table.Row(query.first_row + i)[signal] = block.Row(signal)[i];
      }
    }
    return table;
  }

 private:
  // One user's history in rest_, and their rows.
  struct Query {
    size_t first_rating;
    size_t rating_count;
    size_t first_row;
    size_t row_count;
  };

  void AddRow(uint32_t restaurant, bool liked, uint32_t group) {
    candidates_.push_back(restaurant);
    liked_.push_back(liked);
    groups_.push_back(group);
  }

  std::vector<MaitreRating> rest_;
  std::vector<Query> queries_;
  // These four run along the rows.
  std::vector<uint32_t> candidates_;
  std::vector<float> liked_;
  std::vector<uint32_t> groups_;
  std::vector<uint8_t> tiers_;
};

// One table from those of each scorer in each fold: scorers side by side, and folds in turn.
absl::StatusOr<Block> Join(absl::Span<const Block> parts, size_t folds, size_t rows) {
  size_t columns = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].columns != parts[i - i % folds].columns) return UnsteadySignals();
    if (i % folds == 0) columns += parts[i].columns;
  }
  Block table = {.rows = static_cast<uint32_t>(rows), .columns = static_cast<uint32_t>(columns)};
  table.values.reserve(rows * columns);
  for (size_t fold = 0; fold < folds && !parts.empty(); ++fold) {
    for (size_t row = 0; row < parts[fold].rows; ++row) {
      for (size_t i = fold; i < parts.size(); i += folds) {
        for (const float value : parts[i].Row(row)) table.values.push_back(value);
      }
    }
  }
  return table;
}

}  // namespace

size_t TierOf(size_t rating_count) {
  return std::ranges::upper_bound(kTierStarts, rating_count) - kTierStarts.begin() - 1;
}

std::vector<uint32_t> ChooseTargets(const Histories& histories) {
  // In the top tier the heaviest users come first. In the others the order is by chance.
  struct Turn {
    uint32_t weight;
    uint32_t lot;
    uint32_t user;
    auto operator<=>(const Turn&) const = default;
  };
  std::vector<Turn> turns;
  for (uint32_t user = 0; user < histories.users.size(); ++user) {
    const uint32_t count = histories.users[user].rating_count;
    turns.push_back({count > kTierStarts.back() ? count : 0,
                     static_cast<uint32_t>(sdk::Combine(0, user) >> 32), user});
  }
  std::ranges::sort(turns, std::greater());

  std::array<size_t, kTierStarts.size()> taken = {};
  std::vector<uint32_t> targets;
  for (const Turn& turn : turns) {
    const Histories::User& user = histories.users[turn.user];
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
                                         const Catalogue& catalogue,
                                         absl::FunctionRef<absl::Status()> profile,
                                         const Scorers& like, const Scorers& rank, bool draw,
                                         const Job& job) {
  std::vector<std::vector<uint32_t>> held(kFolds);
  for (const uint32_t target : targets)
    held[sdk::Combine(job.seed, target) % kFolds].push_back(target);
  std::erase_if(held, [](const std::vector<uint32_t>& fold) { return fold.empty(); });
  std::vector<Fold> folds(held.size());
  ParallelFor(folds.size(), [&](size_t i) {
    folds[i] = Fold(histories, held[i], catalogue.size, draw, job.seed);
  });

  // A scorer answers all of a fold's users while it is in the cache, and is then freed.
  std::vector<Block> parts((like.size() + rank.size()) * folds.size());
  const auto try_those = [&](bool with_features) {
    return TryParallelFor(parts.size(), [&](size_t i) -> absl::Status {
      const bool liking = i / folds.size() < like.size();
      const Scorers& scorers = liking ? like : rank;
      const size_t scorer = i / folds.size() - (liking ? 0 : like.size());
      if (scorers.ReadsFeatures(scorer) != with_features) return absl::OkStatus();
      ASSIGN_OR_RETURN(parts[i], folds[i % folds.size()].Try(scorers.Unfitted(scorer), catalogue,
                                                             job.Item(i, parts.size())));
      return absl::OkStatus();
    });
  };
  const auto try_side = [&](size_t side) -> absl::Status {
    if (side == 0) RETURN_IF_ERROR(profile());
    return try_those(/*with_features=*/side == 0);
  };
  RETURN_IF_ERROR(TryParallelFor(2, try_side));

  Rehearsal all;
  for (const Fold& fold : folds) fold.AppendLabels(all);
  all.liked.values.rows = all.tiers.size();
  all.liked.values.columns = 1;
  const size_t like_parts = like.size() * folds.size();
  RETURN_IF_ERROR(TryParallelFor(2, [&](size_t side) -> absl::Status {
    const absl::Span<const Block> both = parts;
    Block& table = side == 0 ? all.like_signals : all.rank_signals;
    ASSIGN_OR_RETURN(table, Join(side == 0 ? both.first(like_parts) : both.subspan(like_parts),
                                 folds.size(), all.tiers.size()));
    return absl::OkStatus();
  }));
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
