#include "engine/taste/serving/facet.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace maitre {
namespace {

// A longer value is prose or a link, which nobody types into a filter.
constexpr size_t kLongestSpelling = 100;

}  // namespace

std::shared_ptr<const Facet> Facet::Updated(std::shared_ptr<const Facet> facet,
                                            absl::Span<const uint32_t> restaurants,
                                            Changes changes) {
  absl::flat_hash_map<std::string, Value> new_values;
  std::vector<uint32_t> numbers;
  for (const absl::string_view spelling : changes.spellings) {
    std::string key = facet->Key(spelling);
    auto found = facet->values_.find(key);
    if (found != facet->values_.end()) {
      numbers.push_back(found->second.number);
      continue;
    }
    Value value = {.number = facet->next_number_ + static_cast<uint32_t>(new_values.size())};
    if (spelling.size() <= kLongestSpelling) value.spelling = std::string(spelling);
    numbers.push_back(new_values.emplace(std::move(key), std::move(value)).first->second.number);
  }
  std::vector<Entry>& fresh = changes.entries;
  for (Entry& entry : fresh) entry.value = numbers[entry.value];
  if (!std::ranges::is_sorted(fresh)) std::ranges::sort(fresh);
  fresh.erase(std::unique(fresh.begin(), fresh.end()), fresh.end());
  const std::vector<Entry> outdated = facet->EntriesOf(restaurants);
  if (outdated == fresh) return facet;

  auto next = std::make_shared<Facet>(facet->key_of_);
  next->next_number_ = facet->next_number_ + new_values.size();
  next->values_ = std::move(new_values);
  next->values_.insert(facet->values_.begin(), facet->values_.end());
  std::vector<Entry> kept;
  std::ranges::set_difference(facet->entries_, outdated, std::back_inserter(kept));
  next->entries_.resize(kept.size() + fresh.size());
  std::ranges::merge(kept, fresh, next->entries_.begin());
  next->Recount();
  return next;
}

std::vector<bool> Facet::WhichHave(absl::Span<const absl::string_view> values, size_t count) const {
  std::vector<bool> wanted(next_number_);
  for (const absl::string_view value : values) {
    if (const auto found = values_.find(Key(value)); found != values_.end())
      wanted[found->second.number] = true;
  }
  std::vector<bool> have(count);
  for (const Entry& entry : entries_) {
    if (wanted[entry.value]) have[entry.restaurant] = true;
  }
  return have;
}

// Each list skips ahead to the other, so the shorter one sets the cost.
std::vector<Facet::Entry> Facet::EntriesOf(absl::Span<const uint32_t> restaurants) const {
  std::vector<Entry> found;
  auto entry = entries_.begin();
  auto restaurant = restaurants.begin();
  while (entry != entries_.end() && restaurant != restaurants.end()) {
    if (entry->restaurant < *restaurant) {
      entry = std::lower_bound(entry, entries_.end(), Entry{*restaurant, 0});
    } else if (*restaurant < entry->restaurant) {
      restaurant = std::lower_bound(restaurant, restaurants.end(), entry->restaurant);
    } else {
      found.push_back(*entry++);
    }
  }
  return found;
}

void Facet::Recount() {
  std::vector<uint32_t> counts(next_number_);
  for (const Entry& entry : entries_) ++counts[entry.value];
  for (auto& [key, value] : values_) value.restaurant_count = counts[value.number];
  absl::erase_if(values_, [](const auto& each) { return each.second.restaurant_count == 0; });
}

}  // namespace maitre
