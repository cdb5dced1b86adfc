// The fixed vocabulary of the sample: kinds of restaurant, cuisines and traits.
//
// Text is written as a pattern, in which "[a|b|c]" stands for one of the choices.
#pragma once

#include <array>

#include "absl/strings/string_view.h"

namespace maitre::sample {

// A way of doing business, which sets the usual hours. Hours count from the day's midnight, so 26
// is two in the morning.
struct Kind {
  absl::string_view category;
  absl::string_view sign;  // The last word of its name.
  absl::string_view hint;  // A sentence that gives the kind away.
  int opens;
  int closes;
  double split_shift;  // The chance that it shuts for the afternoon.
  double day_off;      // The chance that it is closed on some day.
};

struct Cuisine {
  absl::string_view category;
  absl::string_view dish;
};

// Something about a restaurant that some people seek and others avoid. Only the text shows it.
struct Trait {
  absl::string_view present;
  absl::string_view absent;
};

inline constexpr auto kKinds = std::to_array<Kind>({
    {"Breakfast & Brunch", "[Cafe|Griddle|Kitchen]",
     "[The|Their] [pancakes|omelettes|waffles|biscuits] [start the day|come with coffee|draw a "
     "morning crowd].",
     7, 14, 0, 0.3},
    {"Cafes", "[Cafe|Corner|Pantry]",
     "I [worked on my laptop|read|met a friend] over [a latte|an espresso|a scone|a pot of tea].",
     7, 18, 0, 0.3},
    {"Sandwiches", "[Counter|Deli|Express]",
     "[Office workers|My coworkers|People from downtown] [line up|grab takeout|pop in] on their "
     "break.",
     10, 16, 0, 0.7},
    {"Family Style", "[Kitchen|House|Grill|Table]",
     "[There is a kids menu|We got a big booth|They seated our family|We shared a few platters].",
     11, 21, 0.1, 0.3},
    {"Bistros", "[Bistro|Table|Terrace]",
     "The [set menu|chalkboard special|prix fixe] changes [daily|weekly|with the season].", 11, 22,
     0.7, 0.6},
    {"Fine Dining", "[Room|Cellar|House]",
     "We [booked|made a reservation|dressed up] for [our anniversary|the tasting menu|date night].",
     17, 22, 0, 0.7},
    {"Pubs", "[Tavern|Taproom|Lounge]",
     "The [bartender|DJ|band|trivia host] kept the [beer|cocktails|shots] coming.", 16, 26, 0,
     0.15},
    {"Fast Food", "[Express|Shack|Stop]",
     "The [drive-through|combo meal|value menu] is what [most people|we|commuters] come for.", 9,
     23, 0, 0.05},
    {"Diners", "[Diner|Stop|Grill]",
     "[Truckers|Nurses off their shift|Cab drivers] fill the [counter|stools] at any hour.", 0, 24,
     0, 0},
});

inline constexpr auto kCuisines = std::to_array<Cuisine>({
    {"Mexican", "[tacos|enchiladas|mole|carnitas|tamales|guacamole]"},
    {"Italian", "[lasagna|risotto|gnocchi|carbonara|tiramisu|focaccia]"},
    {"Japanese", "[ramen|sashimi|tempura|udon|gyoza|miso soup]"},
    {"Indian", "[biryani|naan|dal|samosas|vindaloo|paneer]"},
    {"Thai", "[pad thai|green curry|satay|papaya salad|tom yum|sticky rice]"},
    {"American", "[burger|meatloaf|fries|wings|apple pie|milkshake]"},
    {"Greek", "[gyro|souvlaki|moussaka|baklava|tzatziki|dolmades]"},
    {"Chinese", "[dumplings|chow mein|mapo tofu|roast duck|wontons|bao]"},
    {"Barbecue", "[brisket|ribs|pulled pork|cornbread|burnt ends|slaw]"},
    {"Seafood", "[oysters|chowder|crab cakes|scallops|mussels|halibut]"},
});

inline constexpr auto kTraits = std::to_array<Trait>({
    {"[Everything is|The sauces are] [fiery|very spicy|full of chilies].",
     "The seasoning is [mild|gentle|subtle]."},
    {"The room is [loud|lively|buzzing|packed].", "The room is [quiet|calm|hushed|intimate]."},
    {"It is [pricey|upscale|a splurge|elegant].", "It is [cheap|a bargain|casual|no-frills]."},
    {"Lots of [vegan|vegetarian|organic|light] choices.",
     "Portions are [huge|hearty|meaty|heavy]."},
});

inline constexpr int kTraitCount = kTraits.size();

}  // namespace maitre::sample
