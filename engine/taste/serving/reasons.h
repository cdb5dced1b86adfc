#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "engine/records/snapshot.h"
#include "engine/taste/serving/serving_index.h"
#include "maitre/v1/recommendation.pb.h"

namespace maitre {

// Says what restaurants have in common with those that one person liked. It borrows its arguments.
class Explainer {
 public:
  Explainer(const TasteModel& model, const ServingIndex& index, absl::string_view user_id,
            const History& history);

  // `reviews` are the restaurant's own, to quote from.
  absl::StatusOr<v1::Reasons> Explain(uint32_t restaurant, absl::Span<const Review> reviews) const;

 private:
  using Weights = absl::flat_hash_map<uint32_t, float>;  // By the column of a keyword.

  // The person's favourites that are most like this one.
  std::vector<uint32_t> MostAlike(uint32_t restaurant, const Weights& keywords) const;
  // Returns the keywords that `other` has too. The weight of each is the product of its two
  // weights.
  Weights Shared(const Weights& keywords, uint32_t other) const;
  // Returns the words of the heaviest few keywords, heaviest first. It skips words in the
  // restaurant's own name and city.
  absl::StatusOr<std::vector<std::string>> TopWords(const Weights& keywords,
                                                    const Listing& listing) const;

  const TasteModel& model_;
  const ServingIndex& index_;
  absl::string_view user_id_;
  std::vector<uint32_t> favourites_;  // Those that the person liked, or saved or went to unrated.
};

}  // namespace maitre
