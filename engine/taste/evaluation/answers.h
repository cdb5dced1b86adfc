// The candidates' answers for the test users, and the metrics that are computed from them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "engine/evaluation/report.h"
#include "engine/taste/evaluation/test_split.h"

namespace maitre {

inline constexpr size_t kListLength = 20;
// A model with no threshold of its own recommends a restaurant if its chance is at least this. It
// is the write-up's threshold.
inline constexpr float kRecommendedChance = 0.7;

// One candidate's answer for one test user. The first three fields have an entry for each of the
// user's held-out ratings.
struct Answer {
  std::vector<float> chances;  // Empty if it gives none.
  std::vector<bool> recommended;
  std::vector<float> shares;   // Empty unless the user has their own classifier.
  std::string pipeline;        // The name of that classifier.
  std::vector<uint32_t> list;  // The best of the catalogue. Empty if it gives no order.
};

// One answer for each test user.
using Answers = std::vector<Answer>;

// The log loss over all the ratings, which tuning minimises. The answers must have chances.
Estimate LogLossOf(absl::Span<const TestUser> users, const Answers& answers);

// One minus the mean NDCG of the lists. Tuning minimises this instead of the log loss if the split
// has no ratings, or if a tuned setting affects only the order of lists.
Estimate NdcgShortfallOf(absl::Span<const TestUser> users, const Answers& answers);

// Adds the figures of the chances, of what was recommended, and of the lists.
void Measure(absl::Span<const TestUser> users, const Answers& answers, uint64_t seed,
             const Report& report);

// Adds only the main figures, for a slice or a point on a curve.
void MeasureBriefly(absl::Span<const TestUser> users, const Answers& answers, uint64_t seed,
                    const Report& report);

// Adds the precision when each user is recommended as many restaurants as in `first`. If the
// answers are not those of `first`, also adds their differences from it, paired by user.
void Compare(absl::Span<const TestUser> users, const Answers& answers, const Answers& first,
             uint64_t seed, const Report& report);

// Adds the differences from `others` in the metrics of lists, paired by user, as METRIC_over_NAME.
void CompareLists(absl::Span<const TestUser> users, const Answers& answers, const Answers& others,
                  const char* name, const Report& report);

// Adds the difference from `others`, paired by user, in each metric that a promotion can be decided
// by.
void ReportDifferences(absl::Span<const TestUser> users, const Answers& answers,
                       const Answers& others, uint64_t seed, const Report& report);

// FAILED_PRECONDITION if all or none of the held-out ratings are likes.
absl::Status CheckTestRatings(absl::Span<const TestUser> users);

// Adds the figures of the write-up on per-user models, which treats a share of good reviews as a
// chance.
void MeasureVotes(absl::Span<const TestUser> users, const Answers& answers, uint64_t seed,
                  const Report& report);

}  // namespace maitre
