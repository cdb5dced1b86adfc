#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "engine/records/snapshot.h"
#include "engine/taste/serving/listing.h"
#include "engine/taste/serving/paged_vector.h"
#include "engine/taste/serving/visit_table.h"
#include "engine/taste/taste_model.h"

namespace maitre {

// One dataset revision as a taste model serves it: the restaurants by the model's numbers, with
// newer ones after them, and everybody's actions. One that the model learned nothing of counts as
// newer, and its first number stays unlisted. It holds no review text, and is immutable.
class ServingIndex {
 public:
  // With none of the model's restaurants listed yet.
  explicit ServingIndex(const TasteModel& model);

  // The same, but with each business in `changes`, and all its reviews and events, as they are
  // there. Reads only the text of new restaurants and of unrated reviews.
  absl::StatusOr<ServingIndex> Updated(const TasteModel& model, const Snapshot& changes) const;

  const Catalogue& catalogue() const { return catalogue_; }

  // Null for a number that is no longer a restaurant in the dataset.
  const Listing* listing(uint32_t restaurant) const { return listings_[restaurant].get(); }
  const Sketch& sketch(uint32_t restaurant) const { return sketches_[restaurant]; }
  // Of a listed restaurant.
  std::optional<uint32_t> Find(absl::string_view business_id) const;

  // Each one's likes, times the share of its ratings that are likes.
  const std::vector<float>& popularity() const { return popularity_; }

  // Those that are not listed, or are closed for good.
  absl::Span<const uint32_t> never_offered() const { return never_offered_; }
  bool lacks_some_hours() const { return lacks_some_hours_; }

  // Merged, in the order of restaurant and kind.
  std::vector<Action> ActionsOf(absl::string_view user_id) const { return visits_.Of(user_id); }

 private:
  using Numbers = absl::flat_hash_map<std::string, uint32_t>;
  // The number of the business at each position in a snapshot, if it has one.
  using Positions = absl::Span<const std::optional<uint32_t>>;

  // Gives a new restaurant the next number.
  std::vector<std::optional<uint32_t>> Number(const Snapshot& changes);
  void List(const Snapshot& changes, Positions numbers);
  absl::Status AddProfiles(const TasteModel& model, const Snapshot& changes, Positions numbers);
  absl::Status AddActions(const TasteModel& model, const Snapshot& changes, Positions numbers);
  void Receive(uint32_t restaurant, std::vector<Action> actions);
  // Sums the activity of the restaurants that changed, or of all once the ages have moved on.
  void SumActivities(const KindWeights& weights, absl::Span<const uint32_t> changed);

  std::shared_ptr<const Numbers> numbers_;
  PagedVector<std::shared_ptr<const Listing>> listings_;
  std::vector<Sketch> sketches_;
  // The row of each of the catalogue's blocks, for each restaurant that is newer than the model.
  std::vector<std::shared_ptr<const std::vector<Block>>> profiles_;
  VisitTable visits_;
  // Each restaurant's merged actions, or null, and how many of all those each day has.
  PagedVector<std::shared_ptr<const std::vector<Action>>> received_;
  Calendar::Counts day_counts_;
  Catalogue catalogue_;
  std::vector<float> popularity_;
  std::vector<uint32_t> never_offered_;
  bool lacks_some_hours_ = false;
};

}  // namespace maitre
