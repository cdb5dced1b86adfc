#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/taste/serving/filter.h"
#include "engine/taste/serving/ranking.h"
#include "engine/taste/serving/serving_index.h"
#include "maitre/v1/recommendation.pb.h"

namespace maitre {

// Gives the likeliest hours of each of these restaurants.
using InferHours =
    std::function<absl::StatusOr<std::vector<Intervals>>(absl::Span<const std::string> ids)>;

// Picks the best of some candidates that pass a request's filters. It borrows its arguments.
class Shortlist {
 public:
  // `infer_hours` may be empty. It is asked only about restaurants near the top of the list.
  Shortlist(const ServingIndex& index, const v1::RecommendRequest& request, const Filter& filter,
            Candidates candidates, const InferHours& infer_hours)
      : index_(index),
        request_(request),
        filter_(filter),
        candidates_(candidates),
        infer_hours_(infer_hours) {}

  // Adds up to `limit` recommendations to the response, and the counts of restaurants that lack the
  // data for the filter.
  absl::Status Fill(Ranking& ranking, size_t limit, v1::RecommendResponse& response) const;

 private:
  // These two take a position among the candidates.
  uint32_t NumberAt(size_t i) const { return candidates_ ? (*candidates_)[i] : i; }
  const Listing& ListingAt(size_t i) const { return *index_.listing(NumberAt(i)); }

  void Exclude(Ranking& ranking) const;
  void DropByAttributes(Ranking& ranking) const;
  // Drops the candidates that their summaries rule out. Also drops those that lack the data for the
  // filter, and counts them in the response.
  absl::Status DropBySummaries(Ranking& ranking, v1::RecommendResponse& response) const;
  // Drops those whose listing does not say when they are open, and that are inferred to be closed.
  absl::Status DropInferredClosed(std::vector<Ranked>& run) const;
  void Describe(const Listing& listing, v1::Recommendation& recommendation) const;

  const ServingIndex& index_;
  const v1::RecommendRequest& request_;
  const Filter& filter_;
  Candidates candidates_;
  const InferHours& infer_hours_;
};

}  // namespace maitre
