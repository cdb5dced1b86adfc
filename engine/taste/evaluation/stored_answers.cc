#include "engine/taste/evaluation/stored_answers.h"

#include <algorithm>

#include "base/status.h"
#include "engine/parallel.h"
#include "engine/taste/history/histories.h"
#include "engine/taste/serving/recommender.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

uint64_t VisitOf(const auto& record, uint32_t kind) {
  const auto hash = [](absl::string_view id) { return sdk::Hash({id.data(), id.size()}); };
  return sdk::Combine(sdk::Combine(hash(record.user_id), hash(record.business_id)), kind);
}

absl::StatusOr<Answer> Ask(const Recommender& recommender, const Snapshot& served,
                           absl::Span<const uint32_t> restaurants, const TestUser& user) {
  const auto number_of = [&](const v1::Recommendation& each) -> uint32_t {
    return std::ranges::lower_bound(restaurants, served.Find(each.business_id()).value()) -
           restaurants.begin();
  };
  Answer answer;
  v1::RecommendRequest request;
  request.set_user_id(std::string(user.id));
  if (!user.chosen.empty()) {
    request.set_limit(kListLength);
    ASSIGN_OR_RETURN(const v1::RecommendResponse list, recommender.Recommend(request));
    for (const v1::Recommendation& each : list.recommendations())
      answer.list.push_back(number_of(each));
    request.clear_limit();
  }
  if (user.held.empty()) return answer;
  for (const MaitreRating& rating : user.held)
    request.add_candidate_ids(served.businesses()[restaurants[rating.restaurant]].business_id());
  ASSIGN_OR_RETURN(const v1::RecommendResponse scored, recommender.Recommend(request));
  if (scored.no_like_probability()) return answer;
  answer.chances.resize(user.held.size());
  for (const v1::Recommendation& each : scored.recommendations()) {
    for (const MaitreRating& held :
         std::ranges::equal_range(user.held, number_of(each), {}, &MaitreRating::restaurant)) {
      answer.chances[&held - user.held.data()] = each.like_probability();
    }
  }
  for (const float chance : answer.chances)
    answer.recommended.push_back(chance >= kRecommendedChance);
  return answer;
}

}  // namespace

std::vector<uint64_t> VisitsOf(const Snapshot& snapshot) {
  std::vector<uint64_t> visits;
  for (const Review& review : snapshot.reviews()) visits.push_back(VisitOf(review, MAITRE_REVIEW));
  for (const Event& event : snapshot.events()) visits.push_back(VisitOf(event, event.kind));
  return visits;
}

void AddVisits(const Snapshot& snapshot, std::vector<uint64_t>& visits) {
  std::ranges::copy(VisitsOf(snapshot), std::back_inserter(visits));
  std::ranges::sort(visits);
  visits.erase(std::unique(visits.begin(), visits.end()), visits.end());
}

std::vector<bool> NotAmong(const Snapshot& snapshot, const std::vector<uint64_t>& visits) {
  std::vector<bool> missing;
  for (const uint64_t visit : VisitsOf(snapshot))
    missing.push_back(!std::ranges::binary_search(visits, visit));
  return missing;
}

Snapshot Without(const Snapshot& records, const std::vector<bool>& hidden,
                 const Snapshot& listings) {
  Snapshot::Builder builder;
  for (size_t i = 0; i < listings.businesses().size(); ++i) builder.AddBusinessOf(listings, i);
  size_t position = 0;
  for (const Review& review : records.reviews()) {
    if (!hidden[position++]) builder.Add(review);
  }
  for (const Event& event : records.events()) {
    if (!hidden[position++]) builder.Add(event);
  }
  return std::move(builder).Build();
}

absl::StatusOr<Answers> AskStored(const Registry& registry, absl::string_view artifact,
                                  const Snapshot& served, absl::Span<const TestUser> users) {
  ASSIGN_OR_RETURN(const auto recommender, Recommender::Load(registry, artifact, served));
  const std::vector<uint32_t> restaurants = RestaurantsIn(served);
  Answers answers(users.size());
  RETURN_IF_ERROR(TryParallelFor(users.size(), [&](size_t i) -> absl::Status {
    ASSIGN_OR_RETURN(answers[i], Ask(*recommender, served, restaurants, users[i]));
    return absl::OkStatus();
  }));
  return answers;
}

}  // namespace maitre
