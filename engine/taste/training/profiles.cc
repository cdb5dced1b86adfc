#include "engine/taste/training/profiles.h"

#include <algorithm>

#include "base/status.h"
#include "engine/text/corpus.h"
#include "maitre/views.h"

namespace maitre {
namespace {

// The text that the profiles of all restaurants together may read. It bounds memory.
constexpr size_t kProfileBytes = 1500'000'000;

constexpr uint32_t kEveryDay = UINT32_MAX;

// Flags the reviews to read: those from before `day`, up to about `share` bytes for each
// restaurant. The selection does not depend on later reviews.
std::vector<bool> ReviewsToRead(const Snapshot& snapshot, absl::Span<const uint32_t> restaurants,
                                const std::vector<bool>& hidden, size_t share, uint32_t day) {
  std::vector<bool> read(snapshot.reviews().size());
  for (const uint32_t restaurant : restaurants) {
    size_t bytes = 0;
    for (const Review& review : snapshot.ReviewsOf(restaurant)) {
      if (bytes > share) break;
      const size_t position = &review - snapshot.reviews().data();
      if (hidden[position] || review.text.empty() || DayOf(review.unix_seconds) >= day) continue;
      read[position] = true;
      bytes += review.text.size();
    }
  }
  return read;
}

// A row for each restaurant of a corpus, with only some of its reviews.
class SomeRows {
 public:
  // `positions` has the place in the snapshot of each review of the corpus.
  SomeRows(const Corpus& corpus, absl::Span<const uint32_t> positions,
           const std::vector<bool>& read)
      : corpus_(corpus), rows_(corpus.rows().begin(), corpus.rows().end()) {
    reviews_.reserve(positions.size());  // The rows point into it.
    for (MaitreRow& row : rows_) {
      const size_t first = reviews_.size();
      for (const uint32_t review : sdk::ReviewsOf(row)) {
        if (read[positions[review]]) reviews_.push_back(review);
      }
      row.reviews = reviews_.data() + first;
      row.review_count = reviews_.size() - first;
    }
  }

  Input input() const { return {.corpus = &corpus_.view(), .rows = rows_}; }

 private:
  const Corpus& corpus_;
  std::vector<MaitreRow> rows_;
  std::vector<uint32_t> reviews_;
};

}  // namespace

absl::StatusOr<std::vector<Catalogue>> FitProfiles(const ProfileSource& source,
                                                   absl::Span<const Holdout> holdouts,
                                                   Features& features, size_t scorer_steps,
                                                   Catalogue& catalogue, const Job& job) {
  // These share the blocks of `catalogue`, until a cut by time gets its own.
  std::vector<Catalogue> catalogues(holdouts.size(), catalogue);
  if (features.empty()) return catalogues;
  const Snapshot& snapshot = source.snapshot;
  const Histories& histories = source.histories;
  const std::vector<uint32_t> restaurants = RestaurantsIn(snapshot);
  std::vector<bool> hidden = source.hidden;
  hidden.resize(snapshot.reviews().size());
  for (const Holdout& holdout : holdouts) {
    for (const Target& target : holdout.targets) {
      if (holdout.day == 0 && target.rated)
        hidden[histories.ReviewOf(target.user, histories.actions[target.action].restaurant)] = true;
    }
  }
  const size_t share = std::min(source.most_bytes, kProfileBytes / restaurants.size());
  const std::vector<bool> whole = ReviewsToRead(snapshot, restaurants, hidden, share, kEveryDay);
  std::vector<std::vector<bool>> at_cuts;
  for (const Holdout& holdout : holdouts)
    at_cuts.push_back(ReviewsToRead(snapshot, restaurants, hidden, share, holdout.day));

  // Each review is tokenised once, in one corpus that all the catalogues read from.
  std::vector<uint32_t> positions;
  for (uint32_t i = 0; i < hidden.size(); ++i) {
    hidden[i] =
        !whole[i] && std::ranges::none_of(at_cuts, [&](const auto& read) { return read[i]; });
    if (!hidden[i]) positions.push_back(i);
  }
  const Corpus corpus(snapshot, restaurants, hidden);
  ASSIGN_OR_RETURN(*catalogue.blocks,
                   features.Fit(SomeRows(corpus, positions, whole).input(), job));
  for (size_t i = 0; i < holdouts.size(); ++i) {
    if (holdouts[i].day == 0) continue;
    catalogues[i].blocks = std::make_shared<std::vector<Block>>();
    ASSIGN_OR_RETURN(
        *catalogues[i].blocks,
        features.Apply(SomeRows(corpus, positions, at_cuts[i]).input(), job, scorer_steps));
  }
  return catalogues;
}

}  // namespace maitre
