// Reading a scorer's actions: reviews and events, each with a weight and an age.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "maitre/component.h"
#include "plugins/scorers/ratings.h"

namespace maitre::plugins {

using Actions = std::span<const MaitreAction>;

// How a scorer discounts old actions.
class Fading {
 public:
  static MaitreParameter Parameter(const char* default_days) {
    return sdk::Number(
        "days", default_days, 1, 1e9,
        "The number of days in which the weight of a review or event falls by a factor of e.");
  }

  explicit Fading(const sdk::Settings& settings) : days_(settings.Number("days")) {}

  // It never falls to 0, so a person with only old actions still has a history.
  float WeightOf(const MaitreAction& action) const {
    constexpr float kLeastShare = 0.01;
    return action.weight * (std::exp(action.age / -days_) + kLeastShare);
  }

  // One person's restaurants in order, each with the faded weight of their actions there. Only the
  // `most` heaviest are kept, which bounds the cost of a very active person.
  std::vector<sdk::Entry> Places(Actions history, size_t most = kMostPlaces) const;

  // Calls visit(places) for each person with two or more restaurants. Only they link restaurants.
  template <typename Visit>
  void ForLinkingUsers(Actions actions, Visit&& visit) const {
    ForUsers(actions, [&](Actions history) {
      if (history.front().restaurant == history.back().restaurant) return;
      if (std::vector<sdk::Entry> places = Places(history); places.size() > 1) visit(places);
    });
  }

 private:
  static constexpr size_t kMostPlaces = 200;

  float days_;
};

float TotalOf(std::span<const sdk::Entry> entries);

// Sorts by column, and adds up the entries of each.
void MergeColumns(std::vector<sdk::Entry>& entries);

// Keeps the `most` entries of greatest value, and leaves them in the order of their columns.
void KeepGreatest(std::vector<sdk::Entry>& entries, size_t most);

}  // namespace maitre::plugins
