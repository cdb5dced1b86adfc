// An action is a review or an event. This file turns actions into the input of scorers.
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
  uint32_t day = 0;  // Days since 1970 of the latest one, or 0 if it has no date.
  uint16_t kind = MAITRE_REVIEW;
  uint16_t count = 1;
};

// The kinds in abi.h have the numbers of v1::Event::Kind, and their order has meaning. They rise in
// strength from a view to a visit, those after a save take a restaurant off lists, and a dismissal
// is the last. So a new kind needs a look at each comparison with MAITRE_SAVE and MAITRE_DISMISSAL.
// A new word for one of these kinds needs only a line in engine/ingest/values/event_kinds.cc.
inline constexpr size_t kActionKinds = MAITRE_DISMISSAL + 1;

// Whether an action of this kind takes the restaurant off the person's lists, because they have
// been there or have dismissed it.
inline bool TakesOffLists(uint32_t kind) { return kind == MAITRE_REVIEW || kind > MAITRE_SAVE; }

// Whether any of one person's actions, which are sorted by restaurant, takes the restaurant off
// their lists. Only actions from before the given day count.
bool IsOffLists(absl::Span<const Action> actions, uint32_t restaurant,
                uint32_t before_day = UINT32_MAX);

// A choice is an action that lists should predict. Saves, orders, bookings and visits always are.
// Where those are too few, callers go down this list and also admit clicks, and then views.
inline constexpr std::array<uint32_t, 3> kWeakestChoices = {MAITRE_SAVE, MAITRE_CLICK, MAITRE_VIEW};

inline bool IsChoiceEvent(uint32_t kind, uint32_t weakest) {
  return kind >= weakest && kind < MAITRE_DISMISSAL;
}

// Appends an action, or counts it into the last one if that has the same restaurant and kind. One
// person's actions must arrive sorted by restaurant and then kind.
void AppendMerged(const Action& action, std::vector<Action>& actions);

// How much each kind of action says of where a person goes.
struct KindWeights {
  // The weight of the action's kind, times 1 plus the log of its count.
  float Of(const Action& action) const;

  // A kind keeps this weight unless training learns another. A dismissal's always stays 0.
  std::array<float, kActionKinds> by_kind = {
      /*review=*/1, /*view=*/0.1,   /*click=*/0.25,
      /*save=*/0.6, /*order=*/1,    /*booking=*/1,
      /*visit=*/1,  /*dismissal=*/0};
};

// The input of scorers. It holds one person's actions in a request, and everybody's in training.
struct History {
  // Adds one user's actions, as AppendMerged leaves them. Users must be added in rising order.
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
