#include "engine/taste/serving/recommender.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "api/quoted.h"
#include "base/status.h"
#include "engine/pipeline/artifact.h"
#include "engine/records/checks.h"
#include "engine/taste/serving/reasons.h"
#include "engine/taste/serving/unmatched.h"

namespace maitre {
namespace {

constexpr int kDefaultLimit = 10;
constexpr int kMaxLimit = 10000;  // Keeps an answer under gRPC's 4 MB.
constexpr int kMaxLimitWithReasons = 100;
constexpr int kMaxReviews = 1000;
// Guessing the stars of this much text takes about a millisecond.
constexpr size_t kMostQuickText = 64 << 10;
// Writing this many restaurants into a response takes about as long.
constexpr int kMostQuickRestaurants = 1000;

absl::Status CheckLimits(const v1::RecommendRequest& request, int limit) {
  const int most = request.reasons() ? kMaxLimitWithReasons : kMaxLimit;
  if (limit < 0 || limit > most) {
    return absl::InvalidArgumentError(
        absl::StrCat("an answer ", request.reasons() ? "with reasons " : "", "holds 1 to ", most,
                     " restaurants; set a limit in that range"));
  }
  if (!(request.min_like_probability() >= 0 && request.min_like_probability() <= 1))
    return absl::InvalidArgumentError("min_like_probability runs from 0 to 1");
  if (request.reviews_size() > kMaxReviews) {
    return absl::InvalidArgumentError(absl::StrCat("a request holds at most ", kMaxReviews,
                                                   " reviews; add more to the dataset instead"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<const Recommender>> Recommender::Load(const Registry& registry,
                                                                     absl::string_view artifact,
                                                                     const Snapshot& snapshot) {
  std::shared_ptr<TasteModel> model;
  const auto votes = std::make_shared<VoteTable>();
  RETURN_IF_ERROR(ReadArtifact(artifact, v1::TASTE, registry, TasteRecipes(),
                               [&](const Recipe& recipe, sdk::State& state) {
                                 model = std::make_shared<TasteModel>(recipe);
                                 state(*model, *votes);
                               }));
  return Recommender(model, votes, ServingIndex(*model)).Updated(snapshot);
}

absl::StatusOr<std::unique_ptr<const Recommender>> Recommender::Updated(
    const Snapshot& changes) const {
  ASSIGN_OR_RETURN(ServingIndex index, index_.Updated(*model_, changes));
  return std::unique_ptr<const Recommender>(new Recommender(model_, votes_, std::move(index)));
}

std::vector<std::string> Recommender::NewRestaurants() const {
  std::vector<std::string> ids;
  for (uint32_t i = model_->catalogue().size; i < index_.catalogue().size; ++i) {
    if (const Listing* listing = index_.listing(i)) ids.push_back(listing->business.business_id());
  }
  return ids;
}

bool Recommender::IsQuick(const v1::RecommendRequest& request) const {
  const v1::RestaurantFilter& filter = request.filter();
  const bool may_infer = filter.open_case() != v1::RestaurantFilter::OPEN_NOT_SET &&
                         !filter.listed_hours_only() && index_.lacks_some_hours();
  size_t text = 0;
  for (const v1::Review& review : request.reviews())
    text += review.has_stars() ? 0 : review.text().size();
  return !request.reasons() && !may_infer && text <= kMostQuickText &&
         std::max(request.limit(), request.candidate_ids_size()) <= kMostQuickRestaurants;
}

absl::StatusOr<v1::RecommendResponse> Recommender::Recommend(const v1::RecommendRequest& request,
                                                             const Lookups& lookups) const {
  ASSIGN_OR_RETURN(const std::vector<uint32_t> given, CandidatesOf(request));
  const Candidates candidates = given.empty() ? std::nullopt : Candidates(given);
  const int limit = request.limit() != 0 ? request.limit()
                    : candidates         ? given.size()
                                         : kDefaultLimit;
  RETURN_IF_ERROR(CheckLimits(request, limit));
  ASSIGN_OR_RETURN(const Filter filter, Filter::Check(request.filter()));
  if (request.min_like_probability() > 0 && !model_->gives_chances()) {
    return absl::FailedPreconditionError(
        "this model learned from too few likes or dislikes, so it gives no chance of liking; "
        "leave min_like_probability out");
  }
  ASSIGN_OR_RETURN(const std::vector<Action> actions, ActionsOf(request));
  const History history = model_->HistoryOf(actions, index_.catalogue());

  Ranking ranking(*model_, history, index_.catalogue(), candidates);
  const bool personal = model_->predicts_next() ? history.Weight() > 0 : !history.ratings.empty();
  auto basis = personal ? v1::RecommendResponse::PERSONAL : v1::RecommendResponse::POPULARITY;
  if (personal && !votes_->empty()) {
    ASSIGN_OR_RETURN(Scores scores, model_->Score(history, index_.catalogue(), candidates));
    // Votes are not used once a person's reviews have been erased from the dataset.
    const bool own =
        std::ranges::count(index_.ActionsOf(request.user_id()), MAITRE_REVIEW, &Action::kind) > 0 &&
        votes_->Rescore(request.user_id(), candidates, scores);
    basis = own ? v1::RecommendResponse::OWN_CLASSIFIER : v1::RecommendResponse::NO_OWN_CLASSIFIER;
    ranking.UseOrder(std::move(scores));
  } else if (!personal && !model_->predicts_next()) {
    std::vector<float> order = candidates ? std::vector<float>() : index_.popularity();
    for (const uint32_t number : given) order.push_back(index_.popularity()[number]);
    ranking.UseOrder({.order = std::move(order)});
  } else {
    RETURN_IF_ERROR(ranking.UseModelOrder());
  }
  if (!candidates) {
    for (const uint32_t number : index_.never_offered()) ranking.Drop(number);
    for (const Action& action : actions) {
      if (TakesOffLists(action.kind)) ranking.Drop(action.restaurant);
    }
  }

  v1::RecommendResponse response;
  response.set_user_id(request.user_id());
  response.set_rating_count(history.ratings.size());
  for (const Action& action : actions) {
    if (action.kind != MAITRE_REVIEW && (model_->predicts_next() || TakesOffLists(action.kind)))
      response.set_event_count(response.event_count() + action.count);
  }
  response.set_basis(basis);
  const InferHours none;
  const Shortlist shortlist(index_, request, filter, candidates,
                            request.filter().listed_hours_only() ? none : lookups.infer_hours);
  RETURN_IF_ERROR(shortlist.Fill(ranking, limit, response));
  AddUnknownValues(index_.facets(), request.filter(), response);
  if (response.recommendations().empty()) {
    // The hours of restaurants below the least chance were never inferred.
    const bool unlisted_may_be_open = lookups.infer_hours && request.min_like_probability() > 0;
    RETURN_IF_ERROR(
        AddEmptyingPart(index_, request.filter(), candidates, unlisted_may_be_open, response));
  }
  if (!model_->gives_chances()) {
    response.set_no_like_probability(true);
    for (v1::Recommendation& each : *response.mutable_recommendations())
      each.clear_like_probability();
  }
  if (request.reasons()) RETURN_IF_ERROR(AddReasons(history, lookups, response));
  return response;
}

absl::StatusOr<uint32_t> Recommender::Find(absl::string_view role,
                                           const std::string& business_id) const {
  if (const std::optional<uint32_t> number = index_.Find(business_id)) return *number;
  return absl::NotFoundError(absl::StrCat(role, " ", Quoted(business_id, kLongestQuotedId),
                                          " is not a restaurant in the model's dataset"));
}

absl::StatusOr<std::vector<uint32_t>> Recommender::CandidatesOf(
    const v1::RecommendRequest& request) const {
  std::vector<uint32_t> candidates;
  absl::flat_hash_set<uint32_t> seen;
  for (const std::string& id : request.candidate_ids()) {
    ASSIGN_OR_RETURN(const uint32_t number, Find("the candidate", id));
    if (seen.insert(number).second) candidates.push_back(number);
  }
  return candidates;
}

absl::StatusOr<std::vector<Action>> Recommender::ActionsOf(
    const v1::RecommendRequest& request) const {
  std::vector<Action> stored = index_.ActionsOf(request.user_id());
  if (request.reviews().empty()) return stored;

  // The request's reviews are read as a dataset of one user.
  Snapshot::Builder builder;
  absl::flat_hash_set<uint32_t> reviewed;
  for (int i = 0; i < request.reviews_size(); ++i) {
    const v1::Review& given = request.reviews(i);
    ASSIGN_OR_RETURN(const uint32_t number, Find("the reviewed business", given.business_id()));
    if (reviewed.insert(number).second) builder.Add(index_.listing(number)->business);
    const std::string key = absl::StrFormat("%04d", i);
    absl::StatusOr<Review> review = ReviewInRequest(given);
    if (review.ok() && !review->stars && absl::StripAsciiWhitespace(review->text).empty())
      review = absl::InvalidArgumentError("a review needs text, stars or both");
    RETURN_IF_ERROR(At(absl::StrCat("reviews[", i, "]"), review.status()));
    review->key = key;
    review->user_id = "the person asking";
    builder.Add(*review);
  }
  const Snapshot snapshot = std::move(builder).Build();
  ASSIGN_OR_RETURN(const Histories read, model_->Read(snapshot, RestaurantsIn(snapshot), {}, {}));

  std::erase_if(stored, [&](const Action& action) {
    return action.kind == MAITRE_REVIEW && reviewed.contains(action.restaurant);
  });
  for (Action action : read.actions) {
    ASSIGN_OR_RETURN(action.restaurant,
                     Find("", snapshot.businesses()[action.restaurant].business_id()));
    // A review in the request that has no date counts as written today.
    if (action.day == 0 && model_->predicts_next()) action.day = Calendar::kLastDay;
    stored.push_back(action);
  }
  std::ranges::sort(stored, {},
                    [](const Action& each) { return std::pair(each.restaurant, each.kind); });
  return stored;
}

absl::Status Recommender::AddReasons(const History& history, const Lookups& lookups,
                                     v1::RecommendResponse& response) const {
  std::vector<std::string> ids;
  for (const v1::Recommendation& each : response.recommendations())
    ids.push_back(each.business_id());
  Snapshot reviews = Snapshot::Builder().Build();
  if (lookups.load_reviews) {
    ASSIGN_OR_RETURN(reviews, lookups.load_reviews(ids));
  }
  const Explainer explainer(*model_, index_, response.user_id(), history);
  for (v1::Recommendation& each : *response.mutable_recommendations()) {
    ASSIGN_OR_RETURN(const uint32_t number, Find("", each.business_id()));
    const std::optional<size_t> position = reviews.Find(each.business_id());
    ASSIGN_OR_RETURN(*each.mutable_reasons(),
                     explainer.Explain(number, position ? reviews.ReviewsOf(*position)
                                                        : absl::Span<const Review>()));
  }
  return absl::OkStatus();
}

}  // namespace maitre
