#include "engine/taste/history/histories.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "engine/records/business.h"

namespace maitre {
namespace {

// How many reviews ahead to prefetch.
constexpr int kAhead = 8;

static_assert(int{v1::Event::VIEW} == MAITRE_VIEW && int{v1::Event::DISMISSAL} == MAITRE_DISMISSAL);
static_assert(v1::Event::Kind_ARRAYSIZE == kActionKinds, "see kActionKinds on adding a kind");

// A review or an event.
struct Visit {
  uint32_t user;
  uint32_t restaurant;
  uint32_t position;  // Along the snapshot's reviews, and then its events.
};

// Adds the users, and gives their visits by user and restaurant, with reviews before events.
std::vector<Visit> VisitsByUser(const Snapshot& snapshot, absl::Span<const uint32_t> catalogue,
                                const std::vector<bool>& hidden,
                                std::vector<Histories::User>& users) {
  const absl::Span<const Review> reviews = snapshot.reviews();
  std::vector<Visit> by_restaurant;
  absl::flat_hash_map<absl::string_view, uint32_t> numbers;
  std::vector<uint32_t> next = {0};
  const auto add = [&](absl::string_view id, uint32_t restaurant, uint32_t position) {
    if (position < hidden.size() && hidden[position]) return;
    uint32_t user = users.size();
    if (!id.empty()) user = numbers.try_emplace(id, user).first->second;
    if (user == users.size()) {
      users.push_back({.id = id});
      next.push_back(0);
    }
    users[user].review_count += position < reviews.size();
    ++next[user + 1];
    by_restaurant.push_back({user, restaurant, position});
  };
  for (uint32_t restaurant = 0; restaurant < catalogue.size(); ++restaurant) {
    for (const Review& review : snapshot.ReviewsOf(catalogue[restaurant])) {
      const size_t position = &review - reviews.data();
      // Both the ids and their slots in the hash table are scattered in memory, so prefetch them.
      if (position + 2 * kAhead < reviews.size()) {
        __builtin_prefetch(reviews[position + 2 * kAhead].user_id.data());
        numbers.prefetch(reviews[position + kAhead].user_id);
      }
      add(review.user_id, restaurant, position);
    }
    for (const Event& event : snapshot.EventsOf(catalogue[restaurant])) {
      if (event.kind >= v1::Event::VIEW && event.kind <= v1::Event::DISMISSAL)
        add(event.user_id, restaurant, reviews.size() + (&event - snapshot.events().data()));
    }
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Visit> visits(by_restaurant.size());
  for (const Visit& visit : by_restaurant) visits[next[visit.user]++] = visit;
  return visits;
}

// Adds one user's reviews of one restaurant.
void AddReviews(absl::Span<const Review> reviews, absl::Span<const Visit> visits,
                absl::Span<const float> guesses, Histories& histories) {
  const auto [user, restaurant, position] =
      *std::ranges::max_element(visits, {}, [&](const Visit& visit) {
        const Review& review = reviews[visit.position];
        return std::tuple(review.stars.has_value(), review.unix_seconds, review.arrival,
                          visit.position);
      });
  const Review& latest = reviews[position];
  const float stars = latest.stars.value_or(guesses.empty() ? 0 : guesses[position]);
  const uint32_t day = DayOf(latest.unix_seconds);
  histories.actions.push_back({restaurant, stars, day});
  if (stars == 0) return;
  Histories::User& own = histories.users[user];
  if (own.rating_count++ == 0) own.first = histories.ratings.size();
  histories.ratings.push_back({user, restaurant, stars, day});
  histories.reviews.push_back(visits.size() == 1 && latest.stars ? position
                                                                 : Histories::kNoSingleReview);
}

}  // namespace

uint32_t DayOf(std::optional<int64_t> unix_seconds) {
  constexpr int64_t kSecondsPerDay = 86400;
  return std::clamp<int64_t>(unix_seconds.value_or(0) / kSecondsPerDay, 0, INT32_MAX);
}

std::vector<uint32_t> RestaurantsIn(const Snapshot& snapshot) {
  std::vector<uint32_t> restaurants;
  for (uint32_t i = 0; i < snapshot.businesses().size(); ++i) {
    if (IsRestaurant(snapshot.businesses()[i])) restaurants.push_back(i);
  }
  return restaurants;
}

void KeepHeaviest(std::vector<Histories::User>& users, size_t most) {
  std::ranges::sort(users, [](const Histories::User& a, const Histories::User& b) {
    return std::tie(b.review_count, a.id) < std::tie(a.review_count, b.id);
  });
  users.resize(std::min(users.size(), most));
}

Histories Histories::Of(const Snapshot& snapshot, absl::Span<const uint32_t> catalogue,
                        const std::vector<bool>& hidden, absl::Span<const float> guesses) {
  Histories histories;
  const std::vector<Visit> visits = VisitsByUser(snapshot, catalogue, hidden, histories.users);
  const absl::Span<const Review> reviews = snapshot.reviews();
  std::vector<Action>& actions = histories.actions;
  actions.reserve(visits.size());
  histories.ratings.reserve(std::min(visits.size(), reviews.size()));
  histories.reviews.reserve(histories.ratings.capacity());

  for (auto first = visits.begin(), last = first; first != visits.end(); first = last) {
    if (visits.end() - first > kAhead && first[kAhead].position < reviews.size())
      __builtin_prefetch(&reviews[first[kAhead].position].stars);
    last = std::find_if(first, visits.end(), [&](const Visit& visit) {
      return visit.user != first->user || visit.restaurant != first->restaurant;
    });
    const auto events = std::find_if(
        first, last, [&](const Visit& visit) { return visit.position >= reviews.size(); });
    User& user = histories.users[first->user];
    if (user.action_count == 0) user.first_action = actions.size();
    if (events != first)
      AddReviews(reviews, absl::MakeSpan(&*first, events - first), guesses, histories);
    for (auto visit = events; visit != last; ++visit) {
      const Event& event = snapshot.events()[visit->position - reviews.size()];
      actions.push_back({.restaurant = visit->restaurant,
                         .day = DayOf(event.unix_seconds),
                         .kind = static_cast<uint16_t>(event.kind)});
    }
    std::ranges::sort(actions.end() - (last - events), actions.end(), {},
                      [](const Action& action) { return std::pair(action.kind, action.day); });
    user.action_count = actions.size() - user.first_action;
  }
  return histories;
}

uint32_t Histories::ReviewOf(uint32_t user, uint32_t restaurant) const {
  const absl::Span<const MaitreRating> own = RatingsOf(user);
  const auto found = std::ranges::equal_range(own, restaurant, {}, &MaitreRating::restaurant);
  return found.empty() ? kNoSingleReview : reviews[found.data() - ratings.data()];
}

}  // namespace maitre
