#include "engine/hours/training_choice.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/evaluation/split.h"

namespace maitre {
namespace {

// At most as many of `allowed`, which are positions in `businesses`, as the recipe takes.
std::vector<uint32_t> Sample(const Recipe& recipe, absl::Span<const v1::Business* const> businesses,
                             std::vector<uint32_t> allowed) {
  const auto most = static_cast<size_t>(recipe.setting(kRestaurants.name).number);
  if (most == 0 || allowed.size() <= most) return allowed;
  std::vector<std::pair<uint32_t, uint32_t>> drawn;
  for (const uint32_t i : allowed)
    drawn.emplace_back(Draw(businesses[i]->business_id(), Lot::kSample), i);
  std::ranges::sort(drawn);
  allowed.resize(most);
  for (size_t i = 0; i < most; ++i) allowed[i] = drawn[i].second;
  std::ranges::sort(allowed);
  return allowed;
}

}  // namespace

std::optional<std::vector<std::string>> TrainingSample(
    const Recipe& recipe, absl::Span<const v1::Business* const> businesses) {
  if (recipe.setting(kMinReviews.name).number > 0) return std::nullopt;
  std::vector<uint32_t> listed;
  for (uint32_t i = 0; i < businesses.size(); ++i) {
    if (ListsHours(*businesses[i])) listed.push_back(i);
  }
  const std::vector<uint32_t> chosen = Sample(recipe, businesses, listed);
  // A small sample is left to the full check of whether the dataset can be learned from.
  if (chosen.size() == listed.size() || chosen.size() < 100) return std::nullopt;
  std::vector<std::string> ids;
  for (const uint32_t i : chosen) ids.push_back(businesses[i]->business_id());
  return ids;
}

absl::StatusOr<Examples> ChooseTraining(const Recipe& recipe, const Examples& examples) {
  const Value& min_reviews = recipe.setting(kMinReviews.name);
  std::vector<uint32_t> allowed;
  for (uint32_t i = 0; i < examples.size(); ++i) {
    if (examples.rows[i].review_count >= min_reviews.number) allowed.push_back(i);
  }
  const std::vector<uint32_t> chosen = Sample(recipe, examples.businesses, std::move(allowed));
  if (chosen.size() < 2) {
    return absl::FailedPreconditionError(absl::StrCat(
        "too few restaurants are left to learn from (", chosen.size(), " of ", examples.size(),
        "); import more, or loosen the settings min_reviews and restaurants"));
  }
  return examples.Select(chosen);
}

}  // namespace maitre
