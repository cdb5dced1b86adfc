#include "engine/hours/training_choice.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "engine/evaluation/split.h"
#include "engine/hours/closures/closure_examples.h"
#include "engine/records/week.h"

namespace maitre {
namespace {

// Samples `allowed`, which are positions in `businesses`, down to the recipe's setting
// `restaurants`.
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

std::vector<uint32_t> Chosen(const Recipe& recipe, const Examples& examples) {
  const Value& min_reviews = recipe.setting(kMinReviews.name);
  std::vector<uint32_t> allowed;
  for (uint32_t i = 0; i < examples.size(); ++i) {
    if (examples.rows[i].review_count >= min_reviews.number) allowed.push_back(i);
  }
  return Sample(recipe, examples.businesses, std::move(allowed));
}

}  // namespace

std::vector<uint32_t> ChooseForClosures(const Recipe& recipe,
                                        absl::Span<const v1::Business> businesses) {
  const auto most = static_cast<size_t>(recipe.setting(kRestaurants.name).number);
  return SampleForClosures(businesses,
                           most == 0 ? kMaxClosureExamples : std::min(most, kMaxClosureExamples));
}

std::vector<std::string> NeededForTraining(const Recipe& recipe,
                                           absl::Span<const v1::Business> businesses) {
  std::vector<const v1::Business*> listed;
  for (const v1::Business& business : businesses) {
    if (ListsHours(business)) listed.push_back(&business);
  }
  std::vector<uint32_t> chosen(listed.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  // Sampling now is safe only if it does not depend on review counts. A very small sample might
  // also fail the checks of ListedRestaurants where the whole dataset would pass.
  if (recipe.setting(kMinReviews.name).number == 0 &&
      recipe.setting(kRestaurants.name).number >= 100) {
    chosen = Sample(recipe, listed, std::move(chosen));
  }
  std::vector<std::string> ids;
  for (const uint32_t i : chosen) ids.push_back(listed[i]->business_id());
  for (const uint32_t i : ChooseForClosures(recipe, businesses)) {
    if (!ListsHours(businesses[i])) ids.push_back(businesses[i].business_id());
  }
  std::ranges::sort(ids);
  return ids;
}

absl::StatusOr<Examples> ChooseTraining(const Recipe& recipe, const Examples& examples) {
  const std::vector<uint32_t> chosen = Chosen(recipe, examples);
  if (chosen.size() < kMinToTrain) {
    return absl::FailedPreconditionError(absl::StrCat(
        "too few restaurants are left to learn from (", chosen.size(), " of ", examples.size(),
        "); import more, or loosen the settings min_reviews and restaurants"));
  }
  Examples training = examples.Select(chosen);
  RETURN_IF_ERROR(CheckWeeksDiffer(training));
  return training;
}

size_t CountTraining(const Recipe& recipe, const Examples& examples) {
  return Chosen(recipe, examples).size();
}

absl::Status CheckWeeksDiffer(const Examples& examples) {
  if (examples.size() < kMinToTrain) return absl::OkStatus();
  std::bitset<Week::kHours> open;
  std::bitset<Week::kHours> closed;
  for (size_t i = 0; i < examples.size(); ++i) {
    for (int hour = 0; hour < Week::kHours; ++hour) {
      const float label = examples.weeks.values.Row(i)[hour];
      if (!std::isnan(label)) (label == 1 ? open : closed).set(hour);
    }
    if ((open & closed).any()) return absl::OkStatus();
  }
  return absl::FailedPreconditionError(absl::StrCat(
      "all ", examples.size(),
      " restaurants to learn from list the same week, so their reviews cannot teach what sets one "
      "week apart from another; import restaurants with other hours, and check that a placeholder "
      "was not imported as \"hours\""));
}

}  // namespace maitre
