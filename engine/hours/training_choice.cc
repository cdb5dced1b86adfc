#include "engine/hours/training_choice.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/evaluation/split.h"

namespace maitre {

absl::StatusOr<Examples> ChooseTraining(const Recipe& recipe, const Examples& examples) {
  const Value& min_reviews = recipe.setting(kMinReviews.name);
  const auto most = static_cast<size_t>(recipe.setting(kRestaurants.name).number);
  std::vector<std::pair<uint32_t, uint32_t>> drawn;
  for (uint32_t i = 0; i < examples.size(); ++i) {
    if (examples.rows[i].review_count >= min_reviews.number)
      drawn.emplace_back(Draw(examples.businesses[i]->business_id(), Lot::kSample), i);
  }
  std::ranges::sort(drawn);
  if (most > 0 && drawn.size() > most) drawn.resize(most);
  if (drawn.size() < 2) {
    return absl::FailedPreconditionError(absl::StrCat(
        "too few restaurants are left to learn from (", drawn.size(), " of ", examples.size(),
        "); import more, or loosen the settings min_reviews and restaurants"));
  }
  std::vector<uint32_t> chosen;
  for (const auto& [draw, i] : drawn) chosen.push_back(i);
  std::ranges::sort(chosen);
  return examples.Select(chosen);
}

}  // namespace maitre
