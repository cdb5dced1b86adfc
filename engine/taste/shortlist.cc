#include "engine/taste/shortlist.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "engine/records/status.h"

namespace maitre {

using enum Filter::Verdict;

absl::Status Shortlist::Fill(Scores scores, size_t limit, v1::RecommendResponse& response) const {
  Exclude(scores);
  if (!filter_.passes_all()) Judge(scores, response);

  // Inferred hours and chains thin out a run of the best, so the runs double until the list is
  // full.
  absl::flat_hash_set<absl::string_view> chains;
  for (size_t length = limit;; length *= 2) {
    std::vector<uint32_t> run = Best(scores.order, length);
    const std::vector<uint32_t> taken = run;
    if (filter_.asks_open()) RETURN_IF_ERROR(DropInferredClosed(run));
    for (const uint32_t i : run) {
      const Listing& listing = ListingAt(i);
      const bool by_chain = request_.filter().one_per_chain() && !listing.chain.empty();
      if (by_chain && !chains.insert(listing.chain).second) continue;
      v1::Recommendation& recommendation = *response.add_recommendations();
      Describe(listing, recommendation);
      recommendation.set_like_probability(scores.like[i]);
      recommendation.set_score(scores.order[i]);
      if (std::cmp_equal(response.recommendations_size(), limit)) return absl::OkStatus();
    }
    if (taken.size() < length) return absl::OkStatus();
    for (const uint32_t i : taken) scores.order[i] = -INFINITY;
  }
}

void Shortlist::Exclude(Scores& scores) const {
  if (const float least = request_.min_like_probability(); least > 0) {
    for (size_t i = 0; i < scores.like.size(); ++i) {
      if (scores.like[i] < least) scores.order[i] = -INFINITY;
    }
  }
  absl::flat_hash_set<uint32_t> excluded;
  for (const std::string& id : request_.filter().excluded_ids()) {
    if (const std::optional<uint32_t> number = directory_.Find(id)) excluded.insert(*number);
  }
  if (!candidates_) {
    for (const uint32_t number : excluded) scores.order[number] = -INFINITY;
    return;
  }
  for (size_t i = 0; i < candidates_->size(); ++i) {
    if (excluded.contains((*candidates_)[i])) scores.order[i] = -INFINITY;
  }
}

void Shortlist::Judge(Scores& scores, v1::RecommendResponse& response) const {
  v1::RecommendResponse::Unjudged unjudged;
  for (size_t i = 0; i < scores.order.size(); ++i) {
    if (scores.order[i] == -INFINITY) continue;
    const Filter::Verdict verdict = filter_.Judge(ListingAt(i));
    if (verdict == kPasses || (verdict == kNoHours && infer_hours_)) continue;
    scores.order[i] = -INFINITY;
    if (verdict == kNoCoordinates) unjudged.set_no_coordinates(unjudged.no_coordinates() + 1);
    if (verdict == kNoTimeZone) unjudged.set_no_time_zone(unjudged.no_time_zone() + 1);
    if (verdict == kNoHours) unjudged.set_no_hours(unjudged.no_hours() + 1);
  }
  if (unjudged.ByteSizeLong() > 0) *response.mutable_unjudged() = std::move(unjudged);
}

absl::Status Shortlist::DropInferredClosed(std::vector<uint32_t>& run) const {
  const auto unlisted = [&](uint32_t i) { return filter_.Judge(ListingAt(i)) == kNoHours; };
  std::vector<std::string> ids;
  for (const uint32_t i : run) {
    if (unlisted(i)) ids.push_back(ListingAt(i).business.business_id());
  }
  if (ids.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Intervals> inferred, infer_hours_(ids));
  std::vector<uint32_t> open;
  auto hours = inferred.begin();
  for (const uint32_t i : run) {
    if (!unlisted(i) ||
        OpeningHours(*hours++).OpenAt(filter_.MinuteAt(ListingAt(i)).value_or(0)) == true)
      open.push_back(i);
  }
  run = std::move(open);
  return absl::OkStatus();
}

void Shortlist::Describe(const Listing& listing, v1::Recommendation& recommendation) const {
  recommendation.set_business_id(listing.business.business_id());
  recommendation.set_name(listing.business.name());
  recommendation.set_city(listing.business.city());
  recommendation.set_closed_for_good(listing.business.closed_for_good());
  *recommendation.mutable_categories() = listing.business.categories();
  if (const std::optional<double> distance = filter_.DistanceKm(listing))
    recommendation.set_distance_km(*distance);
  if (filter_.asks_open()) {
    recommendation.set_hours(filter_.Judge(listing) == kPasses ? v1::Recommendation::LISTED
                                                               : v1::Recommendation::INFERRED);
  }
}

}  // namespace maitre
