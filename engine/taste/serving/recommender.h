#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/pipeline/registry.h"
#include "engine/records/snapshot.h"
#include "engine/taste/per_user/vote_table.h"
#include "engine/taste/serving/serving_index.h"
#include "engine/taste/serving/shortlist.h"
#include "maitre/v1/recommendation.pb.h"

namespace maitre {

// A trained taste model with the catalogue and the histories of one dataset revision, which may be
// newer than the model's. Immutable, and safe to call from many threads.
class Recommender {
 public:
  // Callbacks for data that some requests need, and that a recommender does not keep in memory.
  // They must read the same revision.
  struct Lookups {
    // Loads these businesses with their reviews. Without it, reasons have no quotes.
    std::function<absl::StatusOr<Snapshot>(absl::Span<const std::string> ids)> load_reviews;
    // Without it, a time can be judged only by listed hours.
    InferHours infer_hours;
  };

  // Fails as HoursModel::Load does. Neither the artifact nor the snapshot is needed afterwards.
  static absl::StatusOr<std::unique_ptr<const Recommender>> Load(const Registry& registry,
                                                                 absl::string_view artifact,
                                                                 const Snapshot& snapshot);

  // The same model at a later revision. `changes` holds each business whose record, reviews or
  // events have changed since, with all of its reviews and events.
  absl::StatusOr<std::unique_ptr<const Recommender>> Updated(const Snapshot& changes) const;

  // The restaurants that are newer than the model. Only these need the text of reviews with stars.
  std::vector<std::string> NewRestaurants() const;

  // Whether a request takes no lookup and little time, so that it can be answered on any thread.
  bool IsQuick(const v1::RecommendRequest& request) const;

  // Checks the request and answers it. The caller fills in the provenance.
  absl::StatusOr<v1::RecommendResponse> Recommend(const v1::RecommendRequest& request,
                                                  const Lookups& lookups = {}) const;

 private:
  Recommender(std::shared_ptr<const TasteModel> model, std::shared_ptr<const VoteTable> votes,
              ServingIndex index)
      : model_(std::move(model)), votes_(std::move(votes)), index_(std::move(index)) {}

  // Returns the number of a restaurant. The message of NOT_FOUND calls the id by its `role`.
  absl::StatusOr<uint32_t> Find(absl::string_view role, const std::string& business_id) const;
  // Returns the numbers of the request's candidates, in its order and without repeats.
  absl::StatusOr<std::vector<uint32_t>> CandidatesOf(const v1::RecommendRequest& request) const;
  // Returns the user's stored actions, with the reviews in the request added or put in their place.
  absl::StatusOr<std::vector<Action>> ActionsOf(const v1::RecommendRequest& request) const;
  absl::Status AddReasons(const History& history, const Lookups& lookups,
                          v1::RecommendResponse& response) const;

  std::shared_ptr<const TasteModel> model_;
  std::shared_ptr<const VoteTable> votes_;
  ServingIndex index_;
};

}  // namespace maitre
