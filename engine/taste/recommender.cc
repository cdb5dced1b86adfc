#include "engine/taste/recommender.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "engine/pipeline/artifact.h"
#include "engine/records/status.h"

namespace maitre {
namespace {

constexpr int kDefaultLimit = 10;
constexpr int kMaxLimit = 10000;  // Keeps an answer under gRPC's 4 MB.

absl::Span<const MaitreRating> OfUser(const std::vector<MaitreRating>& ratings, uint32_t user) {
  const auto found = std::ranges::equal_range(ratings, user, {}, &MaitreRating::user);
  return {found.data(), found.size()};
}

}  // namespace

absl::StatusOr<std::unique_ptr<const Recommender>> Recommender::Load(const Registry& registry,
                                                                     absl::string_view artifact,
                                                                     const Snapshot& snapshot) {
  std::optional<TasteModel> model;
  RETURN_IF_ERROR(
      ReadArtifact(artifact, v1::TASTE, registry, TasteRecipes(),
                   [&](const Recipe& recipe, sdk::State& state) { state(model.emplace(recipe)); }));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> positions, model->Extend(snapshot));
  return std::unique_ptr<const Recommender>(
      new Recommender(*std::move(model), snapshot, positions));
}

Recommender::Recommender(TasteModel model, const Snapshot& snapshot,
                         absl::Span<const uint32_t> positions)
    : model_(std::move(model)), restaurants_(positions.size()) {
  for (uint32_t number = 0; number < positions.size(); ++number) {
    const bool gone = positions[number] == Histories::kGone;
    if (gone || snapshot.businesses()[positions[number]].closed_for_good())
      never_offered_.push_back(number);
    if (gone) continue;
    const v1::Business& business = snapshot.businesses()[positions[number]];
    v1::Recommendation& listing = restaurants_[number].listing;
    listing.set_business_id(business.business_id());
    listing.set_name(business.name());
    listing.set_city(business.city());
    *listing.mutable_categories() = business.categories();
    numbers_[business.business_id()] = number;
  }

  Histories histories = Histories::Of(snapshot, positions);
  ratings_ = std::move(histories.ratings);
  unrated_ = std::move(histories.unrated);
  for (const MaitreRating& rating : ratings_) ++restaurants_[rating.restaurant].rating_count;
  users_.reserve(histories.users.size());
  for (uint32_t user = 0; user < histories.users.size(); ++user) {
    const absl::string_view id = histories.users[user].id;
    if (!id.empty()) users_[id] = {OfUser(ratings_, user), OfUser(unrated_, user)};
  }
}

absl::StatusOr<std::vector<uint32_t>> Recommender::Find(const v1::RecommendRequest& request) const {
  std::vector<uint32_t> candidates;
  absl::flat_hash_set<uint32_t> seen;
  for (const std::string& id : request.candidate_ids()) {
    const auto found = numbers_.find(id);
    if (found == numbers_.end()) {
      return absl::NotFoundError(
          absl::StrCat("the candidate \"", id, "\" is not a restaurant in the model's dataset"));
    }
    if (seen.insert(found->second).second) candidates.push_back(found->second);
  }
  return candidates;
}

absl::StatusOr<v1::RecommendResponse> Recommender::Recommend(
    const v1::RecommendRequest& request) const {
  ASSIGN_OR_RETURN(const std::vector<uint32_t> candidates, Find(request));
  const bool given = !candidates.empty();
  const int limit = request.limit() != 0 ? request.limit()
                    : given              ? candidates.size()
                                         : kDefaultLimit;
  if (limit < 0 || limit > kMaxLimit) {
    return absl::InvalidArgumentError(absl::StrCat("an answer holds 1 to ", kMaxLimit,
                                                   " restaurants; set a limit in that range"));
  }
  const auto found = users_.find(request.user_id());
  const User user = found != users_.end() ? found->second : User();
  const auto restaurant_at = [&](size_t i) -> const Restaurant& {
    return restaurants_[given ? candidates[i] : i];
  };

  ASSIGN_OR_RETURN(Scores scores,
                   model_.Score(user.ratings, given ? Candidates(candidates) : std::nullopt));
  if (user.ratings.empty()) {
    for (size_t i = 0; i < scores.order.size(); ++i)
      scores.order[i] = scores.like[i] * (1 + restaurant_at(i).rating_count);
  }
  if (!given) {
    for (const uint32_t number : never_offered_) scores.order[number] = -INFINITY;
    for (const auto reviewed : {user.ratings, user.unrated}) {
      for (const MaitreRating& rating : reviewed) scores.order[rating.restaurant] = -INFINITY;
    }
  }

  v1::RecommendResponse response;
  response.set_user_id(request.user_id());
  response.set_rating_count(user.ratings.size());
  response.set_basis(user.ratings.empty() ? v1::RecommendResponse::POPULARITY
                                          : v1::RecommendResponse::PERSONAL);
  for (const uint32_t i : Best(scores.order, limit)) {
    v1::Recommendation& recommendation = *response.add_recommendations() = restaurant_at(i).listing;
    recommendation.set_like_probability(scores.like[i]);
    recommendation.set_score(scores.order[i]);
  }
  return response;
}

}  // namespace maitre
