#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/evaluation/report.h"
#include "engine/taste/evaluation/answers.h"
#include "engine/taste/per_user/voting.h"

namespace maitre {

// Every pipeline of a recipe "per_user", tried for each test user who gets a classifier: on
// validation data inside their training reviews, and on their held-out ratings. Nothing in it
// depends on the threshold.
class PipelineGrid {
 public:
  // FAILED_PRECONDITION if no test user gets a classifier.
  static absl::StatusOr<PipelineGrid> Run(VotingRules rules, const Snapshot& snapshot,
                                          const TestSplit& split, const Job& job);

  // Replaces the fallback's answer to each of those users with that of the pipeline which did best
  // on their validation data. It has no list, as that would take a vote on the whole catalogue.
  void ReplaceAnswers(float threshold, Answers& answers) const;

  // Adds a row for each pipeline, and for each way to choose among them, in the slice "grid of
  // CANDIDATE". The slices "winners on ..." measure each pipeline on the users that it is best for.
  void Tabulate(float threshold, uint64_t seed, const Report& report) const;

 private:
  // Adds a row for each pipeline that was chosen, of the users that it was chosen for.
  void MeasureWinners(absl::Span<const size_t> choices, float threshold, uint64_t seed,
                      const Report& report) const;
  // Chooses the most precise pipeline for each user.
  static std::vector<size_t> Choose(absl::Span<const VoteShares> by_user, float threshold,
                                    absl::Span<const size_t> among = {});
  // Returns each user's answer from the pipeline chosen for them, with vote shares as the chances.
  Answers Votes(absl::Span<const size_t> choices, float threshold) const;

  VotingRules rules_;
  // These four have an entry for each user who gets a classifier.
  std::vector<size_t> places_;  // Positions in TestSplit::users.
  std::vector<TestUser> users_;
  std::vector<VoteShares> validation_;
  std::vector<VoteShares> test_;
};

}  // namespace maitre
