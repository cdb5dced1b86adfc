#include "engine/hours/statements/corpus_statements.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "engine/hours/statements/cues.h"
#include "engine/hours/statements/reader.h"
#include "engine/parallel.h"

namespace maitre {
namespace {

void CountReviewsSince(absl::Span<const Review> reviews, uint32_t with_text,
                       std::vector<Remark>& remarks) {
  if (remarks.empty()) return;
  std::vector<int64_t> dates;
  for (const Review& review : reviews) {
    if (!review.text.empty() && review.unix_seconds) dates.push_back(*review.unix_seconds);
  }
  std::ranges::sort(dates);
  for (Remark& remark : remarks) {
    remark.reviews_since = remark.unix_seconds
                               ? dates.end() - std::ranges::lower_bound(dates, *remark.unix_seconds)
                               : with_text;
  }
}

}  // namespace

CorpusStatements::CorpusStatements(const Snapshot& snapshot, absl::Span<const uint32_t> businesses,
                                   const Corpus& corpus, bool visits)
    : restaurants_(businesses.size()) {
  const statements::Cues cues(corpus.view());
  ParallelFor(businesses.size(), [&](size_t i) {
    const MaitreRow& row = corpus.rows()[i];
    const absl::Span<const Review> reviews = snapshot.ReviewsOf(businesses[i]);
    const ReadOptions options = {snapshot.businesses()[businesses[i]].name(), visits};
    std::vector<Remark>& remarks = restaurants_[i].remarks;
    restaurants_[i].review_count = row.review_count;
    const uint32_t* position = row.reviews;
    for (uint32_t record = 0; record < reviews.size(); ++record) {
      const Review& review = reviews[record];
      if (review.text.empty()) continue;
      cues.Find(corpus.view().reviews[*position], visits, [&](statements::Passage passage) {
        const absl::string_view text = review.text.substr(passage.first_byte, passage.bytes);
        for (const Statement& statement : ReadStatements(text, options)) {
          // An answer must be the same with evidence as without.
          if (passage.only_visit && statement.grade != Statement::kVisit) continue;
          remarks.push_back({statement, *position, record, passage.first_byte, passage.bytes,
                             review.unix_seconds});
        }
      });
      ++position;
    }
    CountReviewsSince(reviews, row.review_count, remarks);
  });
}

std::vector<Remark> CorpusStatements::Of(const MaitreRow& row) const {
  const Restaurant& restaurant = restaurants_[row.restaurant];
  std::vector<Remark> remarks = restaurant.remarks;
  if (remarks.empty() || row.review_count == restaurant.review_count) return remarks;
  const absl::flat_hash_set<uint32_t> kept(row.reviews, row.reviews + row.review_count);
  std::erase_if(remarks, [&](const Remark& remark) { return !kept.contains(remark.review); });
  for (Remark& remark : remarks)
    remark.reviews_since = std::min(remark.reviews_since, row.review_count);
  return remarks;
}

}  // namespace maitre
