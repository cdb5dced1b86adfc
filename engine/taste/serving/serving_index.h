#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "engine/records/snapshot.h"
#include "engine/taste/serving/facets.h"
#include "engine/taste/serving/listing.h"
#include "engine/taste/serving/paged_vector.h"
#include "engine/taste/serving/visit_table.h"
#include "engine/taste/taste_model.h"

namespace maitre {

// What a taste model needs from one revision of a dataset: the restaurants and everybody's actions.
// Restaurants keep the model's numbers, and newer ones are numbered after those. A restaurant that
// had no data at training counts as newer too, and its old number stays unused. The index holds no
// review text, and is immutable.
class ServingIndex {
 public:
  // Makes an empty index. Call Updated with a whole snapshot to fill it.
  explicit ServingIndex(const TasteModel& model);

  // Returns a copy in which each business in `changes` has the record, reviews and events that it
  // has there. Reads only the text of new restaurants and of unrated reviews.
  absl::StatusOr<ServingIndex> Updated(const TasteModel& model, const Snapshot& changes) const;

  const Catalogue& catalogue() const { return catalogue_; }

  // Null for a number that is no longer a restaurant in the dataset.
  const Listing* listing(uint32_t restaurant) const { return listings_[restaurant].get(); }
  const ListingSummary& summary(uint32_t restaurant) const { return summaries_[restaurant]; }
  const Facets& facets() const { return facets_; }
  // Returns the number of a restaurant, or nothing if the revision has no such restaurant.
  std::optional<uint32_t> Find(absl::string_view business_id) const;

  // For each restaurant, its number of likes times the share of its ratings that are likes.
  const std::vector<float>& popularity() const { return popularity_; }

  // The numbers that no list may hold: unused ones, and restaurants that are not in business.
  absl::Span<const uint32_t> never_offered() const { return never_offered_; }
  bool lacks_some_hours() const { return lacks_some_hours_; }

  // A user's actions, with repeats merged, sorted by restaurant and kind.
  std::vector<Action> ActionsOf(absl::string_view user_id) const { return visits_.Of(user_id); }

 private:
  using Numbers = absl::flat_hash_map<std::string, uint32_t>;
  // The number of the business at each position in a snapshot, if it has one.
  using Positions = absl::Span<const std::optional<uint32_t>>;

  // Returns the number of each business in `changes`. A new restaurant gets the next free one.
  std::vector<std::optional<uint32_t>> AssignNumbers(const Snapshot& changes);
  void SetListings(const Snapshot& changes, Positions numbers);
  absl::Status AddProfiles(const TasteModel& model, const Snapshot& changes, Positions numbers);
  absl::Status AddActions(const TasteModel& model, const Snapshot& changes, Positions numbers);
  void SetActions(uint32_t restaurant, std::vector<Action> actions);
  // Sums the activity of the restaurants that changed, or of all once the ages have moved on.
  void SumActivities(const KindWeights& weights, absl::Span<const uint32_t> changed);

  std::shared_ptr<const Numbers> numbers_;
  PagedVector<std::shared_ptr<const Listing>> listings_;
  std::vector<ListingSummary> summaries_;
  Facets facets_;
  // The row of each of the catalogue's blocks, for each restaurant that is newer than the model.
  std::vector<std::shared_ptr<const std::vector<Block>>> profiles_;
  VisitTable visits_;
  // Each restaurant's merged actions, or null. day_counts_ adds up all of them by day.
  PagedVector<std::shared_ptr<const std::vector<Action>>> actions_at_;
  Calendar::Counts day_counts_;
  Catalogue catalogue_;
  std::vector<float> popularity_;
  std::vector<uint32_t> never_offered_;
  bool lacks_some_hours_ = false;
};

}  // namespace maitre
