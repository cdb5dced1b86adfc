#include "engine/sample/activity.h"

namespace maitre::sample {
namespace {

constexpr int kDay = 24 * 3600;
constexpr int kMostDaysToMeal = 60;

// A person's interest in a place, in stars above the average, must pass these thresholds for each
// kind of event.
constexpr double kInterestToDismiss = -1.0;
constexpr double kInterestToClick = 0.0;
constexpr double kInterestToSave = 0.7;
constexpr double kInterestToGo = 0.9;

constexpr v1::Event::Kind kWaysToGo[] = {v1::Event::ORDER, v1::Event::BOOKING, v1::Event::VISIT};

}  // namespace

void DrawEvents(const Person& person, absl::Span<const Meal> meals, int64_t count,
                const std::vector<Area>& areas, Random& random,
                absl::FunctionRef<void(const Event&)> on_event) {
  while (count > 0) {
    const bool reviewed = !meals.empty() && random.Chance(0.15);
    Meal meal = {&DrawVenue(person, areas, random), kFirstSecond + random.Below(kSecondsCovered)};
    if (reviewed) meal = random.Pick(meals);
    const int first_look = meal.second - random.Between(kDay, kMostDaysToMeal * kDay);
    const auto add = [&](v1::Event::Kind kind, int second) {
      if (second < kFirstSecond || count == 0) return;
      --count;
      on_event({.business_id = meal.venue->id,
                .user_id = person.id,
                .kind = kind,
                .unix_seconds = second});
    };

    const Place& place = meal.venue->place;
    const double interest = Affinity(person, place) + 0.5 * place.quality + 0.4 * random.Normal();
    if (random.Chance(0.7)) add(v1::Event::VIEW, first_look);
    if (interest < kInterestToDismiss && !reviewed && random.Chance(0.6))
      add(v1::Event::DISMISSAL, first_look + 5);
    if (interest > kInterestToClick && random.Chance(0.6)) add(v1::Event::CLICK, first_look + 5);
    if (interest > kInterestToSave && random.Chance(0.6)) add(v1::Event::SAVE, first_look + 60);
    if (interest > kInterestToGo && !reviewed && !meal.venue->shop)
      add(random.Pick(kWaysToGo), meal.second);
  }
}

}  // namespace maitre::sample
