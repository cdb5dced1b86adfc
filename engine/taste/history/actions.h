// Reviews and events in one form, and what scorers are given of them.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/taste/history/calendar.h"
#include "maitre/abi.h"

namespace maitre {

// A person's review of a restaurant, or some of their events of one kind there.
struct Action {
  uint32_t restaurant = 0;
  float stars = 0;   // Given or guessed; 0 if there are none.
  uint32_t day = 0;  // Of the latest, since 1970, or 0 if unknown.
  uint16_t kind = MAITRE_REVIEW;
  uint16_t count = 1;
};

inline constexpr size_t kActionKinds = MAITRE_DISMISSAL + 1;

// Whether it takes the restaurant off the person's lists: they have been there, or want not to go.
inline bool LeavesFeed(uint32_t kind) { return kind == MAITRE_REVIEW || kind > MAITRE_SAVE; }

// Those of one person's ratings.
std::vector<Action> ActionsOf(absl::Span<const MaitreRating> ratings);

// Appends one of a person's actions, which come in the order of restaurant and kind, or counts it
// into the last if that has the same two.
void AppendMerged(const Action& action, std::vector<Action>& actions);

// How much each kind of action says of where a person goes.
struct KindWeights {
  // With repeats, it grows as the log of their number.
  float Of(const Action& action) const;

  // These stand until there is data to learn from. A dismissal's always stays 0.
  std::array<float, kActionKinds> by_kind = {
      /*review=*/1, /*view=*/0.1,   /*click=*/0.25,
      /*save=*/0.6, /*order=*/1,    /*booking=*/1,
      /*visit=*/1,  /*dismissal=*/0};
};

// What scorers are given: of one person in a request, and of everybody in training.
struct History {
  // The actions are merged, and the users come in order.
  void Add(uint32_t user, absl::Span<const Action> merged, const KindWeights& weights,
           const Calendar& calendar);

  // The sum of the actions' weights.
  float Weight() const;

  std::vector<MaitreRating> ratings;
  std::vector<MaitreAction> actions;
};

// Adds up one restaurant's activity.
class ActivitySum {
 public:
  void Add(float weight, uint32_t age, float stars);
  MaitreActivity Result(const Calendar& calendar) const;

 private:
  // Doubles, so that the order of the actions does not show in the result.
  double total_ = 0;
  std::array<double, 3> recent_ = {};
  double recent_ratings_ = 0;
  double recent_stars_ = 0;
  uint32_t first_age_ = 0;
  uint32_t last_age_ = UINT32_MAX;
};

}  // namespace maitre
