#include "engine/taste/serving/shortlist.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "base/status.h"

namespace maitre {

namespace {

using enum Filter::Verdict;

// A listing's strings are scattered in memory. Prefetching those of a whole list lets the cache
// misses overlap.
void Prefetch(const v1::Business& business) {
  for (const std::string* text : {&business.business_id(), &business.name(), &business.city()})
    __builtin_prefetch(text->data());
  for (const std::string& category : business.categories()) __builtin_prefetch(&category);
}

}  // namespace

absl::Status Shortlist::Fill(Ranking& ranking, size_t limit,
                             v1::RecommendResponse& response) const {
  Exclude(ranking);
  if (!request_.filter().attributes().empty()) DropByAttributes(ranking);
  if (!filter_.passes_all()) RETURN_IF_ERROR(DropBySummaries(ranking, response));
  const auto may_pass = [&](uint32_t i) {
    return filter_.passes_all() || filter_.Judge(ListingAt(i)) != kFails;
  };

  // The filters on inferred hours and on chains drop some of each batch of the best candidates, so
  // take batches of doubling size until the list is full.
  absl::flat_hash_set<absl::string_view> chains;
  for (size_t length = limit;; length *= 2) {
    ASSIGN_OR_RETURN(std::vector<Ranked> run,
                     ranking.Take(length, request_.min_like_probability(), may_pass));
    const bool last = run.size() < length;
    if (filter_.asks_open()) RETURN_IF_ERROR(DropInferredClosed(run));
    for (const Ranked& each : run) __builtin_prefetch(&ListingAt(each.position).business);
    for (const Ranked& each : run) Prefetch(ListingAt(each.position).business);
    for (const Ranked& each : run) {
      const Listing& listing = ListingAt(each.position);
      const bool by_chain = request_.filter().one_per_chain() && !listing.chain.empty();
      if (by_chain && !chains.insert(listing.chain).second) continue;
      v1::Recommendation& recommendation = *response.add_recommendations();
      Describe(listing, recommendation);
      recommendation.set_like_probability(each.like);
      recommendation.set_score(each.order);
      if (std::cmp_equal(response.recommendations_size(), limit)) return absl::OkStatus();
    }
    if (last) return absl::OkStatus();
  }
}

void Shortlist::Exclude(Ranking& ranking) const {
  absl::flat_hash_set<uint32_t> excluded;
  for (const std::string& id : request_.filter().excluded_ids()) {
    if (const std::optional<uint32_t> number = index_.Find(id)) excluded.insert(*number);
  }
  if (!candidates_) {
    for (const uint32_t number : excluded) ranking.Drop(number);
    return;
  }
  for (size_t i = 0; i < candidates_->size(); ++i) {
    if (excluded.contains((*candidates_)[i])) ranking.Drop(i);
  }
}

void Shortlist::DropByAttributes(Ranking& ranking) const {
  const std::vector<bool> have =
      index_.facets().WhichHaveAttributes(request_.filter(), index_.catalogue().size);
  for (uint32_t i = 0; i < ranking.size(); ++i) {
    if (!have[NumberAt(i)]) ranking.Drop(i);
  }
}

absl::Status Shortlist::DropBySummaries(Ranking& ranking, v1::RecommendResponse& response) const {
  const bool infers = infer_hours_ != nullptr;
  std::vector<uint32_t> doubtful;
  std::vector<Filter::Verdict> verdicts;
  for (uint32_t i = 0; i < ranking.size(); ++i) {
    if (!ranking.holds(i)) continue;
    const ListingSummary& summary = index_.summary(NumberAt(i));
    if (filter_.RulesOut(summary)) {
      ranking.Drop(i);
    } else if (filter_.MayLackData(summary, infers)) {
      const Filter::Verdict verdict = filter_.Judge(ListingAt(i));
      if (verdict == kPasses || (verdict == kNoHours && infers)) continue;
      ranking.Drop(i);
      if (verdict == kFails) continue;
      doubtful.push_back(i);
      verdicts.push_back(verdict);
    }
  }
  // A candidate below the least chance would be left out anyway, so it does not count as unjudged.
  if (const float least = request_.min_like_probability(); least > 0 && !doubtful.empty()) {
    ASSIGN_OR_RETURN(const Scores scores, ranking.At(doubtful));
    for (size_t i = 0; i < verdicts.size(); ++i) {
      if (scores.like[i] < least) verdicts[i] = kFails;
    }
  }
  v1::RecommendResponse::Unjudged unjudged;
  unjudged.set_no_coordinates(std::ranges::count(verdicts, kNoCoordinates));
  unjudged.set_no_time_zone(std::ranges::count(verdicts, kNoTimeZone));
  unjudged.set_no_hours(std::ranges::count(verdicts, kNoHours));
  if (unjudged.ByteSizeLong() > 0) *response.mutable_unjudged() = std::move(unjudged);
  return absl::OkStatus();
}

absl::Status Shortlist::DropInferredClosed(std::vector<Ranked>& run) const {
  const auto unlisted = [&](const Listing& listing) { return filter_.Judge(listing) == kNoHours; };
  std::vector<std::string> ids;
  for (const Ranked& each : run) {
    const Listing& listing = ListingAt(each.position);
    if (unlisted(listing)) ids.push_back(listing.business.business_id());
  }
  if (ids.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Intervals> inferred, infer_hours_(ids));
  std::vector<Ranked> open;
  auto hours = inferred.begin();
  for (const Ranked& each : run) {
    const Listing& listing = ListingAt(each.position);
    if (!unlisted(listing) ||
        OpeningHours(*hours++).OpenAt(filter_.MinuteAt(listing).value_or(0)) == true)
      open.push_back(each);
  }
  run = std::move(open);
  return absl::OkStatus();
}

void Shortlist::Describe(const Listing& listing, v1::Recommendation& recommendation) const {
  recommendation.set_business_id(listing.business.business_id());
  recommendation.set_name(listing.business.name());
  recommendation.set_city(listing.business.city());
  recommendation.set_closed_for_good(listing.business.closed_for_good());
  recommendation.set_never_open(listing.business.never_open());
  *recommendation.mutable_categories() = listing.business.categories();
  if (const std::optional<double> distance = filter_.DistanceKm(listing))
    recommendation.set_distance_km(*distance);
  if (filter_.asks_open()) {
    recommendation.set_hours(filter_.Judge(listing) == kPasses ? v1::Recommendation::LISTED
                                                               : v1::Recommendation::INFERRED);
  }
}

}  // namespace maitre
