#include "plugins/scorers/actions.h"

#include <algorithm>
#include <tuple>

namespace maitre::plugins {

std::vector<sdk::Entry> Fading::Places(Actions history, size_t most) const {
  std::vector<sdk::Entry> places;
  places.reserve(history.size());
  for (const MaitreAction& action : history) {
    if (action.weight == 0) continue;
    if (places.empty() || places.back().column != action.restaurant)
      places.push_back({action.restaurant, 0});
    places.back().value += WeightOf(action);
  }
  KeepGreatest(places, most);
  return places;
}

float TotalOf(std::span<const sdk::Entry> entries) {
  float total = 0;
  for (const sdk::Entry& entry : entries) total += entry.value;
  return total;
}

void MergeColumns(std::vector<sdk::Entry>& entries) {
  std::ranges::sort(entries, {}, &sdk::Entry::column);
  size_t kept = 0;
  for (const sdk::Entry entry : entries) {
    if (kept > 0 && entries[kept - 1].column == entry.column) {
      entries[kept - 1].value += entry.value;
    } else {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
}

void KeepGreatest(std::vector<sdk::Entry>& entries, size_t most) {
  if (entries.size() <= most) return;
  std::ranges::nth_element(entries, entries.begin() + most,
                           [](const sdk::Entry& a, const sdk::Entry& b) {
                             return std::tie(b.value, a.column) < std::tie(a.value, b.column);
                           });
  entries.resize(most);
  std::ranges::sort(entries, {}, &sdk::Entry::column);
}

}  // namespace maitre::plugins
