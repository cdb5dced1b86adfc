#include "engine/hours/evaluation/hours_split.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/evaluation/cities.h"

namespace maitre {
namespace {

constexpr uint32_t kHoldOutOneIn = 5;

using Condition = absl::FunctionRef<bool(const v1::Business&)>;

std::vector<uint32_t> Where(const Examples& examples, Condition condition) {
  std::vector<uint32_t> found;
  for (uint32_t i = 0; i < examples.size(); ++i) {
    if (condition(*examples.businesses[i])) found.push_back(i);
  }
  return found;
}

std::vector<uint32_t> All(const Examples& examples) {
  std::vector<uint32_t> all(examples.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Examples Usable(const Examples& examples, bool validation) {
  return examples.Select(Where(examples, [&](const v1::Business& business) {
    return !validation || DefaultPart(business) != Part::kTest;
  }));
}

HoursSplit OneFold(const Examples& training, const Examples& test) {
  return {training, test, {{.held = All(test), .rest = All(training)}}};
}

HoursSplit Divide(const Examples& examples, Condition tested) {
  const auto kept = [&](const v1::Business& business) { return !tested(business); };
  return OneFold(examples.Select(Where(examples, kept)), examples.Select(Where(examples, tested)));
}

}  // namespace

Part DefaultPart(const v1::Business& business) {
  return PartOf(business.business_id(), kHoldOutOneIn);
}

absl::StatusOr<HoursSplit> HoursSplit::By(const v1::HoursProtocol& protocol, bool validation,
                                          const Examples& listed, const Examples* other) {
  const Examples usable = Usable(listed, validation);
  if (protocol.has_folds()) return Folds(usable, protocol.folds(), Lot::kFold);
  if (other != nullptr) {
    absl::flat_hash_set<absl::string_view> learned;
    for (const v1::Business* business : usable.businesses) learned.insert(business->business_id());
    HoursSplit split = OneFold(usable, Usable(*other, validation));
    split.Exclude([&](const v1::Business& each) { return learned.contains(each.business_id()); });
    return split;
  }
  if (!protocol.has_city()) {
    const Part held = validation ? Part::kValidation : Part::kTest;
    return Divide(usable, [&](const v1::Business& each) { return DefaultPart(each) == held; });
  }
  HoursSplit split = Divide(usable, [&](const auto& each) { return IsIn(each, protocol.city()); });
  if (split.pool.size() == 0)
    return absl::FailedPreconditionError(
        "every restaurant that lists hours is in that city, so none is left to learn from");
  if (split.test.size() > 0) return split;
  return absl::InvalidArgumentError(
      absl::StrCat("no restaurant in \"", protocol.city(),
                   "\" lists hours; give a city with its state. The largest are: ",
                   absl::StrJoin(LargestCities(usable, 5), "; ")));
}

HoursSplit HoursSplit::Folds(const Examples& examples, uint32_t folds, Lot lot) {
  HoursSplit split = {examples, examples, std::vector<Fold>(folds)};
  for (uint32_t i = 0; i < examples.size(); ++i) {
    const uint32_t own = Draw(examples.businesses[i]->business_id(), lot) % folds;
    for (uint32_t fold = 0; fold < folds; ++fold)
      (fold == own ? split.folds[fold].held : split.folds[fold].rest).push_back(i);
  }
  std::erase_if(split.folds, [](const Fold& fold) { return fold.held.empty(); });
  return split;
}

HoursSplit HoursSplit::Everything(const Examples& listed, bool validation) {
  const Examples usable = Usable(listed, validation);
  return OneFold(usable, usable);
}

void HoursSplit::Exclude(Condition excluded) {
  const std::vector<uint32_t> kept = Where(test, [&](const auto& each) { return !excluded(each); });
  for (Fold& fold : folds) {
    std::erase_if(fold.held, [&](uint32_t i) { return !std::ranges::binary_search(kept, i); });
    for (uint32_t& i : fold.held) i = std::ranges::lower_bound(kept, i) - kept.begin();
  }
  std::erase_if(folds, [](const Fold& fold) { return fold.held.empty(); });
  test = test.Select(kept);
}

std::vector<std::string> LargestCities(const Examples& examples, size_t most) {
  std::map<std::string, int> counts;
  for (const v1::Business* business : examples.businesses) ++counts[CityOf(*business)];
  counts.erase("");
  std::vector<std::string> cities;
  for (const auto& [city, count] : counts) cities.push_back(city);
  std::ranges::stable_sort(cities, std::greater(), [&](const auto& city) { return counts[city]; });
  cities.resize(std::min(most, cities.size()));
  return cities;
}

}  // namespace maitre
