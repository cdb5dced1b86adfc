#include "engine/taste/rehearsal.h"

#include <algorithm>
#include <numeric>

#include "engine/parallel.h"
#include "engine/records/status.h"

namespace maitre {
namespace {

constexpr size_t kFolds = 5;
// The classifiers have about ten weights each, and gain nothing from more targets than this.
constexpr size_t kMaxTargets = 20000;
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
    std::vector<uint32_t> candidates;
    const auto add = [&](uint32_t restaurant, bool liked, float weight) {
      candidates.push_back(restaurant);
      rows_.liked.values.values.push_back(liked);
      rows_.liked.weights.push_back(weight);
    };
    size_t likes = 0;
    for (const MaitreRating& rating : all) {
      if (!held_[&rating - histories_.ratings.data()]) {
        history.push_back(rating);
        continue;
      }
      rows_.target_rows.push_back(rows_.liked.weights.size());
      add(rating.restaurant, Likes(rating), 1);
      likes += Likes(rating);
    }
    // Draws go by the number of likes, so that each like is set against one whole catalogue.
    for (size_t i = 0; draw_ && i < likes * kDrawsPerLike; ++i) {
      const uint32_t drawn = sdk::Combine(seed, i) % catalogue_.size;
      if (std::ranges::binary_search(all, drawn, {}, &MaitreRating::restaurant)) continue;
      add(drawn, false, static_cast<float>(catalogue_.size) / kDrawsPerLike);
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

std::vector<uint32_t> ChooseTargets(const Histories& histories) {
  std::vector<uint32_t> users(histories.users.size());
  std::iota(users.begin(), users.end(), 0);
  std::ranges::stable_sort(users, std::greater(),
                           [&](uint32_t user) { return histories.users[user].rating_count; });

  const size_t wanted = std::min(kMaxTargets, histories.ratings.size() / 3);
  std::vector<uint32_t> targets;
  for (size_t i = 0; i < users.size() && targets.size() < wanted; ++i) {
    const Histories::User& user = histories.users[users[i]];
    const size_t count = std::min<size_t>(user.rating_count, kMaxTargetsPerUser);
    for (size_t pick = 0; pick < count; ++pick) {
      const uint32_t rating = user.first + pick * user.rating_count / count;
      if (histories.reviews[rating] != Histories::kSeveral) targets.push_back(rating);
    }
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
    if (fold.target_rows.empty()) continue;
    for (const uint32_t row : fold.target_rows)
      all.target_rows.push_back(all.like_signals.rows + row);
    for (const auto table : {&Rehearsal::like_signals, &Rehearsal::rank_signals}) {
      (all.*table).columns = (fold.*table).columns;
      (all.*table).Append(fold.*table);
    }
    all.liked.values.Append(fold.liked.values);
    all.liked.weights.insert(all.liked.weights.end(), fold.liked.weights.begin(),
                             fold.liked.weights.end());
  }
  all.liked.values.rows = all.like_signals.rows;
  all.liked.values.columns = 1;
  return all;
}

}  // namespace maitre
