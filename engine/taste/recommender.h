#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/pipeline/registry.h"
#include "engine/records/snapshot.h"
#include "engine/taste/taste_model.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// A trained taste model with the catalogue and the histories of one dataset revision, which may be
// newer than the model's. Immutable, and safe to call from many threads.
class Recommender {
 public:
  // Fails as HoursModel::Load does. Neither the artifact nor the snapshot is needed afterwards.
  static absl::StatusOr<std::unique_ptr<const Recommender>> Load(const Registry& registry,
                                                                 absl::string_view artifact,
                                                                 const Snapshot& snapshot);

  // Checks the request and answers it, complete but for its provenance. Runs on the calling thread
  // and never blocks.
  absl::StatusOr<v1::RecommendResponse> Recommend(const v1::RecommendRequest& request) const;

 private:
  struct Restaurant {
    v1::Recommendation listing;  // All but the scores.
    float rating_count = 0;
  };
  struct User {
    absl::Span<const MaitreRating> ratings;
    absl::Span<const MaitreRating> unrated;
  };

  Recommender(TasteModel model, const Snapshot& snapshot, absl::Span<const uint32_t> positions);

  // Each once, in the order asked.
  absl::StatusOr<std::vector<uint32_t>> Find(const v1::RecommendRequest& request) const;

  TasteModel model_;
  std::vector<Restaurant> restaurants_;
  std::vector<uint32_t> never_offered_;
  absl::flat_hash_map<std::string, uint32_t> numbers_;
  std::vector<MaitreRating> ratings_;
  std::vector<MaitreRating> unrated_;
  absl::flat_hash_map<std::string, User> users_;
};

}  // namespace maitre
