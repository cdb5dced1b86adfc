#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/taste/directory.h"
#include "engine/taste/filter.h"
#include "maitre/v1/recommendation.pb.h"

namespace maitre {

// Gives the likeliest hours of each of these restaurants.
using InferHours =
    std::function<absl::StatusOr<std::vector<Intervals>>(absl::Span<const std::string> ids)>;

// Picks the best of some scored candidates that pass a request's filters. It borrows its arguments.
class Shortlist {
 public:
  // `infer_hours` may be empty. It is asked only about restaurants near the top of the list.
  Shortlist(const Directory& directory, const v1::RecommendRequest& request, const Filter& filter,
            Candidates candidates, const InferHours& infer_hours)
      : directory_(directory),
        request_(request),
        filter_(filter),
        candidates_(candidates),
        infer_hours_(infer_hours) {}

  // Adds up to `limit` recommendations to the response, and what could not be judged. A candidate
  // whose order is minus infinity is out already.
  absl::Status Fill(Scores scores, size_t limit, v1::RecommendResponse& response) const;

 private:
  // Candidates go by their position in the scores.
  const Listing& ListingAt(size_t i) const {
    return *directory_.listing(candidates_ ? (*candidates_)[i] : i);
  }
  void Exclude(Scores& scores) const;
  void Judge(Scores& scores, v1::RecommendResponse& response) const;
  // Drops those whose listing does not say when they are open, and that are inferred to be closed.
  absl::Status DropInferredClosed(std::vector<uint32_t>& run) const;
  void Describe(const Listing& listing, v1::Recommendation& recommendation) const;

  const Directory& directory_;
  const v1::RecommendRequest& request_;
  const Filter& filter_;
  Candidates candidates_;
  const InferHours& infer_hours_;
};

}  // namespace maitre
