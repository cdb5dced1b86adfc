#include "engine/hours/closures/closure_examples.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/evaluation/split.h"
#include "engine/hours/statements/corpus_statements.h"
#include "engine/parallel.h"
#include "engine/records/business.h"

namespace maitre {

std::vector<uint32_t> SampleForClosures(absl::Span<const v1::Business> businesses, size_t most) {
  std::vector<uint32_t> sample;
  size_t closed = 0;
  for (uint32_t i = 0; i < businesses.size(); ++i) {
    // One that is never open and has no mark may or may not reopen, so it is no example of either.
    const bool undecided = businesses[i].never_open() && !businesses[i].closed_for_good();
    if (!IsRestaurant(businesses[i]) || undecided) continue;
    sample.push_back(i);
    closed += businesses[i].closed_for_good();
  }
  if (!CanLearnClosures(closed, sample.size())) return {};
  if (sample.size() <= most) return sample;
  // The sample for hours has the same draws, so it holds all of these that list hours.
  std::vector<std::pair<uint32_t, uint32_t>> drawn;
  drawn.reserve(sample.size());
  for (const uint32_t i : sample)
    drawn.emplace_back(Draw(businesses[i].business_id(), Lot::kSample), i);
  std::ranges::sort(drawn);
  sample.resize(most);
  for (size_t i = 0; i < most; ++i) sample[i] = drawn[i].second;
  std::ranges::sort(sample);
  return sample;
}

std::vector<ClosureExample> ReadClosureExamples(const Snapshot& snapshot,
                                                absl::Span<const uint32_t> sample,
                                                const Examples& listed) {
  if (sample.empty()) return {};
  absl::flat_hash_map<const v1::Business*, const MaitreRow*> listed_rows;
  for (size_t i = 0; i < listed.size(); ++i) listed_rows[listed.businesses[i]] = &listed.rows[i];
  std::vector<uint32_t> reviewed;
  std::vector<uint32_t> unlisted;
  for (const uint32_t i : sample) {
    if (snapshot.ReviewsOf(i).empty()) continue;
    reviewed.push_back(i);
    if (!listed_rows.contains(&snapshot.businesses()[i])) unlisted.push_back(i);
  }
  const Corpus corpus(snapshot, unlisted);
  const CorpusStatements statements(snapshot, unlisted, corpus);
  const ClosureReader listed_reader(*listed.corpus);
  const ClosureReader unlisted_reader(corpus.view());

  std::vector<ClosureExample> examples(reviewed.size());
  ParallelFor(reviewed.size(), [&](size_t i) {
    const v1::Business* business = &snapshot.businesses()[reviewed[i]];
    const absl::Span<const Review> reviews = snapshot.ReviewsOf(reviewed[i]);
    if (const auto found = listed_rows.find(business); found != listed_rows.end()) {
      const MaitreRow& row = *found->second;
      examples[i] = {business, listed_reader.Read(row, reviews, listed.statements->Of(row))};
    } else {
      const MaitreRow& row =
          corpus.rows()[std::ranges::lower_bound(unlisted, reviewed[i]) - unlisted.begin()];
      examples[i] = {business, unlisted_reader.Read(row, reviews, statements.Of(row))};
    }
  });
  return examples;
}

}  // namespace maitre
