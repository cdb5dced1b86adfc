#include "server/serving/predictor.h"

#include "absl/strings/str_format.h"
#include "api/quoted.h"
#include "base/status.h"
#include "engine/records/business.h"
#include "engine/records/checks.h"
#include "server/serving/hours_answers.h"
#include "storage/datasets/chunks.h"
#include "storage/datasets/datasets.h"

namespace maitre {
namespace {

// About 40 MB of answers.
constexpr size_t kCachedWeeks = 20'000;
// The most recommendations whose reviews are read just for the chance that they have closed.
constexpr size_t kMostClosures = 100;

Wanted WantedBy(const v1::RecommendRequest& request) {
  return {v1::TASTE, request.model(), {}, request.min_revision()};
}

Wanted WantedBy(const auto& hours_request) {
  return {v1::HOURS, hours_request.model(), hours_request.dataset(), hours_request.min_revision()};
}

absl::StatusOr<v1::RecommendResponse> Answer(const Pin& pin, const v1::RecommendRequest& request,
                                             const Recommender::Lookups& lookups = {}) {
  absl::StatusOr<v1::RecommendResponse> response = pin.recommender().Recommend(request, lookups);
  if (response.ok()) *response->mutable_provenance() = pin.provenance;
  return response;
}

bool AsksForStored(const v1::PredictHoursRequest& request) {
  return !request.business_id().empty() && request.reviews().empty() && !request.has_business();
}

// A request with known days is not cached, because they could make a key and an answer of any size.
bool IsCached(const v1::PredictHoursRequest& request) {
  return AsksForStored(request) && request.known_hours().empty() &&
         request.known_closed_days().empty() && request.known_opening_hours().empty();
}

Predictor::WeekKey KeyOf(const Pin& pin, const v1::PredictHoursRequest& request) {
  v1::HoursOptions options = request.options();
  options.DiscardUnknownFields();
  return {pin.key(), request.business_id(), options.SerializeAsString()};
}

// The restaurant that a request describes, with its reviews in the order given.
absl::StatusOr<Snapshot> Described(const v1::PredictHoursRequest& request) {
  if (!request.business_id().empty() || (request.reviews().empty() && !request.has_business())) {
    return absl::InvalidArgumentError(
        "give either the business_id of a stored restaurant, or the reviews of another");
  }
  RETURN_IF_ERROR(At("business", CheckBusinessInRequest(request.business())));
  Snapshot::Builder builder;
  v1::Business business = request.business();
  business.clear_hours();
  business.clear_unknown_days();
  builder.Add(std::move(business));
  for (int i = 0; i < request.reviews_size(); ++i) {
    absl::StatusOr<Review> review = ReviewInRequest(request.reviews(i));
    RETURN_IF_ERROR(At(absl::StrCat("reviews[", i, "]"), review.status()));
    const std::string key = absl::StrFormat("%010d", i);
    review->key = key;
    review->business_id = request.business().business_id();
    builder.Add(*review);
  }
  return std::move(builder).Build();
}

// A review that Described has keyed by its position gets its own id back.
void RestoreReviewIds(const v1::PredictHoursRequest& request, v1::PredictHoursResponse& answer) {
  for (auto* quotes : {answer.mutable_evidence(), answer.mutable_evidence_against()}) {
    for (v1::Quote& quote : *quotes) {
      const std::string& id = request.reviews(std::stoi(quote.review_id())).review_id();
      if (!id.empty()) quote.set_review_id(id);
    }
  }
}

absl::Status CheckSelection(const v1::BatchPredictHoursRequest& request) {
  const bool selects = request.selection() != v1::BatchPredictHoursRequest::SELECTION_UNSPECIFIED;
  if (v1::BatchPredictHoursRequest::Selection_IsValid(request.selection()) &&
      selects == request.business_ids().empty()) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("give either business_ids, or the selection ALL or MISSING");
}

absl::StatusOr<std::vector<std::string>> SelectedIds(storage::Database& database, const Pin& pin,
                                                     const v1::BatchPredictHoursRequest& request) {
  std::vector<std::string> ids(request.business_ids().begin(), request.business_ids().end());
  if (!ids.empty()) return ids;
  const bool all = request.selection() == v1::BatchPredictHoursRequest::ALL;
  std::set<std::string> reviewed;
  if (!all) {
    ASSIGN_OR_RETURN(reviewed, storage::ReviewedBusinesses(database, pin.data));
  }
  ASSIGN_OR_RETURN(const Snapshot listings, storage::LoadListings(database, pin.data));
  for (const v1::Business& business : listings.businesses()) {
    const bool lacks_days = business.hours().empty() || (!business.unknown_days().empty() &&
                                                         pin.hours_model().completes_weeks());
    const bool missing = lacks_days && !business.never_open() && !business.closed_for_good() &&
                         reviewed.contains(business.business_id());
    if (IsRestaurant(business) && (all || missing)) ids.push_back(business.business_id());
  }
  return ids;
}

// Passes `take` an answer for each id, in their order, until it fails.
absl::Status PredictStored(storage::Database& database, const Pin& pin,
                           absl::Span<const std::string> business_ids,
                           const v1::HoursOptions& options, const KnownDays& known,
                           absl::FunctionRef<absl::Status(v1::PredictHoursResponse)> take) {
  const auto answer = [&](absl::Span<const std::string> ids,
                          const Snapshot& snapshot) -> absl::Status {
    std::vector<size_t> positions;
    for (const std::string& id : ids) {
      const std::optional<size_t> position = snapshot.Find(id);
      if (!position) {
        return absl::NotFoundError(absl::StrCat("the dataset \"", pin.provenance.dataset(),
                                                "\" has no business ", Quoted(id, kLongestQuotedId),
                                                "; ids are case-sensitive"));
      }
      positions.push_back(*position);
    }
    ASSIGN_OR_RETURN(const auto predicted, pin.hours_model().Predict(snapshot, options, known));
    for (const size_t position : positions) {
      v1::PredictHoursResponse week = predicted[position];
      Finish(pin.provenance, week);
      RETURN_IF_ERROR(take(std::move(week)));
    }
    return absl::OkStatus();
  };
  return storage::LoadInChunks(database, pin.data, business_ids, kRestaurantsPerChunk,
                               /*ahead=*/!options.evidence(), answer);
}

}  // namespace

Predictor::Predictor(storage::Database& database, LoadedModels& models)
    : database_(database), models_(models), weeks_(kCachedWeeks) {}

std::optional<absl::StatusOr<v1::RecommendResponse>> Predictor::TryRecommend(
    const v1::RecommendRequest& request) const {
  const std::optional<Pin> pin = models_.TryChoose(WantedBy(request));
  if (!pin || !pin->recommender().IsQuick(request)) return std::nullopt;
  if (!request.filter().hours_model().empty()) return std::nullopt;
  return Answer(*pin, request);
}

absl::StatusOr<v1::RecommendResponse> Predictor::Recommend(const v1::RecommendRequest& request) {
  ASSIGN_OR_RETURN(const Pin pin, models_.Choose(WantedBy(request)));
  Recommender::Lookups lookups = {.load_reviews = [&](absl::Span<const std::string> ids) {
    return storage::LoadSnapshot(database_, pin.data, ids);
  }};
  std::optional<Pin> hours;
  if (!pin.recommender().IsQuick(request) || !request.filter().hours_model().empty()) {
    ASSIGN_OR_RETURN(hours, ChooseHours(request.filter(), pin));
  }
  bool inferred = false;
  if (hours) {
    lookups.infer_hours = [&](absl::Span<const std::string> ids) {
      inferred = true;
      return InferHours(*hours, ids);
    };
  }
  absl::StatusOr<v1::RecommendResponse> response = Answer(pin, request, lookups);
  if (response.ok() && inferred) *response->mutable_hours_provenance() = hours->provenance;
  if (response.ok() && hours && !request.filter().listed_hours_only())
    RETURN_IF_ERROR(AddClosures(*hours, *response));
  return response;
}

absl::StatusOr<std::optional<Pin>> Predictor::ChooseHours(const v1::RestaurantFilter& filter,
                                                          const Pin& taste) {
  const bool named = !filter.hours_model().empty();
  if (!named && filter.open_case() == v1::RestaurantFilter::OPEN_NOT_SET) return std::nullopt;
  const Wanted wanted = {v1::HOURS, filter.hours_model(), taste.provenance.dataset()};
  // A server may well have no default hours model, so its absence must not cost a query each time.
  const bool may_be_unknown = named || !models_.Freshness().ok();
  absl::StatusOr<Pin> pin = may_be_unknown ? models_.Choose(wanted) : models_.ChooseKnown(wanted);
  if (!named && absl::IsNotFound(pin.status())) return std::nullopt;
  RETURN_IF_ERROR(pin.status());
  pin->data = taste.data;
  pin->provenance.set_revision(taste.data.revision);
  return *std::move(pin);
}

absl::Status Predictor::ForEachWeek(
    const Pin& pin, absl::Span<const std::string> ids,
    absl::FunctionRef<void(size_t, const v1::PredictHoursResponse&)> take) {
  // The cache key that a PredictHours request with no options would have.
  const auto key_of = [&](const std::string& id) { return WeekKey(pin.key(), id, ""); };
  std::vector<std::string> unasked;
  std::vector<size_t> places;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (const auto week = weeks_.Find(key_of(ids[i]))) {
      take(i, *week);
    } else {
      unasked.push_back(ids[i]);
      places.push_back(i);
    }
  }
  size_t next = 0;
  return PredictStored(database_, pin, unasked, {}, {}, [&](v1::PredictHoursResponse week) {
    take(places[next], week);
    weeks_.Add(key_of(unasked[next++]), std::move(week));
    return absl::OkStatus();
  });
}

absl::StatusOr<std::vector<Intervals>> Predictor::InferHours(const Pin& pin,
                                                             absl::Span<const std::string> ids) {
  std::vector<Intervals> hours(ids.size());
  RETURN_IF_ERROR(ForEachWeek(pin, ids, [&](size_t i, const v1::PredictHoursResponse& week) {
    if (!HasLikelyClosed(week)) hours[i] = week.intervals();
  }));
  return hours;
}

absl::Status Predictor::AddClosures(const Pin& pin, v1::RecommendResponse& response) {
  std::vector<v1::Recommendation*> judged;
  std::vector<std::string> ids;
  for (v1::Recommendation& each : *response.mutable_recommendations()) {
    const bool at_hand = each.hours() == v1::Recommendation::INFERRED;
    if (each.closed_for_good() || (ids.size() >= kMostClosures && !at_hand)) continue;
    judged.push_back(&each);
    ids.push_back(each.business_id());
  }
  return ForEachWeek(pin, ids, [&](size_t i, const v1::PredictHoursResponse& week) {
    if (!week.has_closed_for_good_probability()) return;
    judged[i]->set_closed_for_good_probability(week.closed_for_good_probability());
    *response.mutable_hours_provenance() = pin.provenance;
  });
}

std::optional<v1::PredictHoursResponse> Predictor::TryPredictHours(
    const v1::PredictHoursRequest& request) {
  if (!IsCached(request)) return std::nullopt;
  const std::optional<Pin> pin = models_.TryChoose(WantedBy(request));
  if (!pin) return std::nullopt;
  return weeks_.Find(KeyOf(*pin, request));
}

absl::StatusOr<v1::PredictHoursResponse> Predictor::PredictHours(
    const v1::PredictHoursRequest& request) {
  ASSIGN_OR_RETURN(Pin pin, models_.Choose(WantedBy(request)));
  ASSIGN_OR_RETURN(const KnownDays known, KnownIn(request));
  if (AsksForStored(request)) {
    v1::PredictHoursResponse answer;
    RETURN_IF_ERROR(PredictStored(database_, pin, {request.business_id()}, request.options(), known,
                                  [&](v1::PredictHoursResponse week) {
                                    answer = std::move(week);
                                    return absl::OkStatus();
                                  }));
    if (IsCached(request)) weeks_.Add(KeyOf(pin, request), answer);
    return answer;
  }
  ASSIGN_OR_RETURN(const Snapshot described, Described(request));
  ASSIGN_OR_RETURN(auto weeks, pin.hours_model().Predict(described, request.options(), known));
  pin.provenance.clear_dataset();
  pin.provenance.clear_revision();
  Finish(pin.provenance, weeks.front());
  RestoreReviewIds(request, weeks.front());
  return std::move(weeks.front());
}

absl::Status Predictor::BatchPredictHours(
    const v1::BatchPredictHoursRequest& request,
    const std::function<bool(const v1::PredictHoursResponse&)>& send) {
  RETURN_IF_ERROR(CheckSelection(request));
  ASSIGN_OR_RETURN(const KnownDays known, KnownIn(request));
  ASSIGN_OR_RETURN(const Pin pin, models_.Choose(WantedBy(request)));
  ASSIGN_OR_RETURN(const std::vector<std::string> ids, SelectedIds(database_, pin, request));
  return PredictStored(
      database_, pin, ids, request.options(), known, [&](const v1::PredictHoursResponse& week) {
        return send(week) ? absl::OkStatus() : absl::CancelledError("the client has gone");
      });
}

}  // namespace maitre
