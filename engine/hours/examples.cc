#include "engine/hours/examples.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "engine/hours/statements/corpus_statements.h"
#include "engine/records/business.h"
#include "engine/records/week.h"

namespace maitre {
namespace {

constexpr size_t kMinRestaurants = 10;

}  // namespace

bool ListsHours(const v1::Business& business) {
  return !business.hours().empty() && business.unknown_days_size() < Week::kDays &&
         IsRestaurant(business);
}

std::vector<float> ListedLabels(const v1::Business& business) {
  std::vector<float> labels(Week::kHours);
  for (const int day : business.unknown_days()) {
    std::fill_n(&labels[Week::kHoursPerDay * (day - v1::MONDAY)], Week::kHoursPerDay, NAN);
  }
  const Week week = Week::FromIntervals(business.hours());
  for (int hour = 0; hour < Week::kHours; ++hour) {
    if (week.open(hour)) labels[hour] = 1;
  }
  return labels;
}

absl::StatusOr<std::vector<uint32_t>> ListedRestaurants(const Snapshot& snapshot) {
  std::vector<uint32_t> listed;
  bool any_text = false;
  for (uint32_t i = 0; i < snapshot.businesses().size(); ++i) {
    if (!ListsHours(snapshot.businesses()[i])) continue;
    listed.push_back(i);
    any_text = any_text || std::ranges::any_of(snapshot.ReviewsOf(i), [](const Review& review) {
                 return !review.text.empty();
               });
  }
  if (listed.size() < kMinRestaurants) {
    return absl::FailedPreconditionError(
        absl::StrCat("learning hours takes at least ", kMinRestaurants,
                     " restaurants with the field \"hours\", and the dataset has ", listed.size()));
  }
  for (int day = v1::MONDAY; day <= v1::SUNDAY; ++day) {
    const auto lacks_day = [&](uint32_t i) {
      return std::ranges::count(snapshot.businesses()[i].unknown_days(), day) > 0;
    };
    if (std::ranges::all_of(listed, lacks_day)) {
      return absl::FailedPreconditionError(absl::StrCat(
          "no restaurant's hours are known on ", v1::Day_Name(static_cast<v1::Day>(day)),
          ", so that day cannot be learned; import some"));
    }
  }
  if (!any_text) {
    return absl::FailedPreconditionError(
        "learning hours takes reviews with the field \"text\", and the restaurants that list hours "
        "have none");
  }
  return listed;
}

Examples Examples::Of(const Snapshot& snapshot, absl::Span<const uint32_t> businesses,
                      const Corpus& corpus) {
  Examples examples = {
      .corpus = &corpus.view(),
      .rows = {corpus.rows().begin(), corpus.rows().end()},
      .weeks = {Block::Dense(businesses.size(), Week::kHours)},
      .statements = std::make_shared<CorpusStatements>(snapshot, businesses, corpus)};
  for (size_t i = 0; i < businesses.size(); ++i) {
    examples.businesses.push_back(&snapshot.businesses()[businesses[i]]);
    std::ranges::copy(ListedLabels(*examples.businesses[i]), examples.weeks.values.Row(i).begin());
  }
  return examples;
}

std::vector<float> Examples::BaseRates() const {
  std::vector<float> open(Week::kHours, 0.5);
  std::vector<float> known(Week::kHours, 1);
  for (size_t at = 0; at < weeks.values.values.size(); ++at) {
    open[at % Week::kHours] += weeks.values.values[at] == 1;
    known[at % Week::kHours] += !std::isnan(weeks.values.values[at]);
  }
  std::ranges::transform(open, known, open.begin(), std::divides());
  return open;
}

Examples Examples::Select(absl::Span<const uint32_t> chosen) const {
  Examples part = {.corpus = corpus, .weeks = weeks.Select(chosen), .statements = statements};
  for (const uint32_t i : chosen) {
    part.rows.push_back(rows[i]);
    part.businesses.push_back(businesses[i]);
  }
  return part;
}

}  // namespace maitre
