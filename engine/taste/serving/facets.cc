#include "engine/taste/serving/facets.h"

#include <algorithm>
#include <utility>

#include "absl/container/node_hash_map.h"
#include "engine/records/business.h"
#include "engine/taste/serving/listing.h"

namespace maitre {
namespace {

// Gathers the changes to one facet, with each spelling once.
class GatheredValues {
 public:
  uint32_t PositionOf(absl::string_view spelling) {
    const auto [found, added] = positions_.try_emplace(spelling, changes_.spellings.size());
    if (added) changes_.spellings.push_back(spelling);
    return found->second;
  }
  void Add(uint32_t restaurant, uint32_t position) {
    changes_.entries.push_back({restaurant, position});
  }
  void Add(uint32_t restaurant, absl::string_view spelling) {
    if (!spelling.empty()) Add(restaurant, PositionOf(spelling));
  }

  void ApplyTo(std::shared_ptr<const Facet>& facet, absl::Span<const uint32_t> restaurants) {
    facet = Facet::Updated(std::move(facet), restaurants, std::exchange(changes_, {}));
  }

 private:
  absl::flat_hash_map<absl::string_view, uint32_t> positions_;
  Facet::Changes changes_;
};

}  // namespace

Facets::Facets() : cities_(std::make_shared<Facet>(NameKey)), categories_(cities_) {}

void Facets::Update(const Snapshot& changes, absl::Span<const std::optional<uint32_t>> numbers) {
  std::vector<uint32_t> changed;
  GatheredValues cities;
  GatheredValues categories;
  absl::node_hash_map<std::string, GatheredValues> by_name;
  // Businesses share a snapshot's attributes, so each distinct one is looked up once.
  absl::flat_hash_map<const Attribute*, std::pair<GatheredValues*, uint32_t>> places;
  const auto place_of = [&](const Attribute* attribute) {
    auto& place = places[attribute];
    if (place.first != nullptr) return place;
    const std::string key = NameKey(attribute->name);
    if (!attributes_.contains(key))
      attributes_[key] = {std::string(attribute->name), std::make_shared<Facet>(ValueKey)};
    GatheredValues& values = by_name[key];
    return place = {&values, values.PositionOf(attribute->value)};
  };

  for (size_t position = 0; position < numbers.size(); ++position) {
    if (!numbers[position]) continue;
    const uint32_t restaurant = changed.emplace_back(numbers[position].value_or(0));
    const v1::Business& business = changes.businesses()[position];
    if (!IsRestaurant(business)) continue;
    cities.Add(restaurant, business.city());
    for (const std::string& category : business.categories()) categories.Add(restaurant, category);
    for (const Attribute* attribute : changes.AttributesOf(position)) {
      const auto [values, value] = place_of(attribute);
      values->Add(restaurant, value);
    }
  }

  std::ranges::sort(changed);
  cities.ApplyTo(cities_, changed);
  categories.ApplyTo(categories_, changed);
  for (auto& [key, named] : attributes_) by_name[key].ApplyTo(named.facet, changed);
  absl::erase_if(attributes_, [](const auto& each) { return each.second.facet->values().empty(); });
}

std::vector<bool> Facets::WhichHaveAttributes(const v1::RestaurantFilter& filter,
                                              size_t count) const {
  absl::flat_hash_map<std::string, std::vector<absl::string_view>> wanted;
  for (const v1::RestaurantFilter::Attribute& each : filter.attributes())
    wanted[NameKey(each.name())].emplace_back(each.value());
  std::optional<std::vector<bool>> have_all;
  for (const auto& [key, values] : wanted) {
    const auto found = attributes_.find(key);
    if (found == attributes_.end()) return std::vector<bool>(count);
    std::vector<bool> have = found->second.facet->WhichHave(values, count);
    for (size_t i = 0; have_all && i < count; ++i) have[i] = have[i] && (*have_all)[i];
    have_all = std::move(have);
  }
  return have_all ? *std::move(have_all) : std::vector<bool>(count, true);
}

}  // namespace maitre
