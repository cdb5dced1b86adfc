// The method of the recipe "per_user". A classifier learns likes from the text of one person's own
// reviews, and then classes each review that other people wrote of a restaurant as good or bad.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "engine/pipeline/calibration.h"
#include "engine/pipeline/job.h"
#include "engine/pipeline/recipe.h"
#include "engine/taste/history/histories.h"
#include "engine/taste/scorers.h"
#include "engine/text/corpus.h"

namespace maitre {

// The form of "per_user". It also has the slots of `fallback`, for people with no classifier.
RecipeForm PerUserForm(const RecipeForm& fallback);

inline bool IsPerUser(const Recipe& recipe) { return recipe.name() == "per_user"; }

// What a recipe "per_user" asks for.
struct VotingRules {
  static absl::StatusOr<VotingRules> Of(const Recipe& recipe);

  std::vector<Pipeline> pipelines;  // With the recipe's word lists.
  std::vector<std::string> names;   // Short and distinct, such as "sentiment+tfidf | forest".
  float threshold;
  size_t min_reviews;
  size_t users;
};

// A vote share is the share of a restaurant's reviews that are classed as good. This value stands
// in for it if nobody else reviewed the restaurant.
inline constexpr float kNoVotes = -1;

// Some of one person's ratings, and each pipeline's vote shares for the same restaurants.
struct VoteShares {
  // The pipeline with the highest precision; among equals, the first that recommends the most.
  // `among` lists those to consider, or is empty for all.
  size_t MostPrecise(float threshold, absl::Span<const size_t> among = {}) const;

  std::vector<MaitreRating> ratings;
  std::vector<std::vector<float>> shares;  // For each pipeline, a share for each rating.
};

// For each pipeline, the curve from its shares to the chance of a like, fitted on all the people.
std::vector<Calibration> CalibrateShares(absl::Span<const VoteShares> by_user, size_t pipelines);

// The people who get a classifier, heaviest first. Reviews marked in `hidden` do not count.
std::vector<absl::string_view> ChooseVoters(const Snapshot& snapshot,
                                            const std::vector<bool>& hidden,
                                            const VotingRules& rules);

// The reviews with text, tokenised once for all voters. Restaurants go by their position in
// RestaurantsIn(snapshot). It points into the snapshot, and its methods are thread-safe.
class ReviewPool {
 public:
  // Reviews marked in `hidden` are left out. If there are `candidates`, Shares may be called only
  // for those restaurants, and the reviews that are then not needed are not tokenised.
  ReviewPool(const Snapshot& snapshot, const std::vector<bool>& hidden,
             absl::Span<const absl::string_view> voters, Candidates candidates = {});

  // Fits the pipelines on a voter's reviews, and gives each one's shares for these restaurants.
  absl::StatusOr<std::vector<std::vector<float>>> Shares(absl::string_view voter,
                                                         absl::Span<const Pipeline> pipelines,
                                                         absl::Span<const uint32_t> restaurants,
                                                         uint64_t seed) const;

  // Fits them on three quarters of a voter's reviews, and gives the shares of the restaurants in
  // the other quarter.
  absl::StatusOr<VoteShares> Validate(absl::string_view voter, absl::Span<const Pipeline> pipelines,
                                      uint64_t seed) const;

 private:
  // Does the work of Shares, training on the reviews at the positions `training_reviews` in the
  // corpus.
  absl::StatusOr<std::vector<std::vector<float>>> Count(absl::string_view voter,
                                                        absl::Span<const uint32_t> training_reviews,
                                                        absl::Span<const Pipeline> pipelines,
                                                        absl::Span<const uint32_t> restaurants,
                                                        uint64_t seed) const;

  Corpus corpus_;
  std::vector<const Review*> reviews_;  // The snapshot's record of each review in the corpus.
  // Each voter's reviews, as positions in the corpus, in order.
  absl::flat_hash_map<absl::string_view, std::vector<uint32_t>> written_by_;
};

}  // namespace maitre
