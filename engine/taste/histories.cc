#include "engine/taste/histories.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "engine/records/business.h"

namespace maitre {
namespace {

// Reviews between a fetch and its use.
constexpr int kAhead = 8;

uint32_t DayOf(const Review& review) {
  constexpr int64_t kSecondsPerDay = 86400;
  return std::clamp<int64_t>(review.unix_seconds.value_or(0) / kSecondsPerDay, 0, INT32_MAX);
}

}  // namespace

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
  struct Visit {
    uint32_t user;
    uint32_t restaurant;
    const Review* review;
  };
  Histories histories;
  std::vector<Visit> by_restaurant;
  by_restaurant.reserve(snapshot.reviews().size());
  absl::flat_hash_map<absl::string_view, uint32_t> numbers;
  for (uint32_t restaurant = 0; restaurant < catalogue.size(); ++restaurant) {
    for (const Review& review : snapshot.ReviewsOf(catalogue[restaurant])) {
      const size_t position = &review - snapshot.reviews().data();
      // Ids lie in the order in which they arrived, and users all over the table.
      if (position + 2 * kAhead < snapshot.reviews().size()) {
        __builtin_prefetch(snapshot.reviews()[position + 2 * kAhead].user_id.data());
        numbers.prefetch(snapshot.reviews()[position + kAhead].user_id);
      }
      if (!hidden.empty() && hidden[position]) continue;
      uint32_t user = histories.users.size();
      if (!review.user_id.empty()) user = numbers.try_emplace(review.user_id, user).first->second;
      if (user == histories.users.size()) histories.users.push_back({.id = review.user_id});
      ++histories.users[user].review_count;
      by_restaurant.push_back({user, restaurant, &review});
    }
  }
  std::vector<uint32_t> next = {0};
  for (const User& user : histories.users) next.push_back(next.back() + user.review_count);
  std::vector<Visit> visits(by_restaurant.size());
  for (const Visit& visit : by_restaurant) visits[next[visit.user]++] = visit;
  by_restaurant = std::vector<Visit>();
  histories.ratings.reserve(visits.size());
  histories.reviews.reserve(visits.size());

  for (auto first = visits.begin(), last = first; first != visits.end(); first = last) {
    if (visits.end() - first > kAhead) __builtin_prefetch(&first[kAhead].review->stars);
    last = std::find_if(first, visits.end(), [&](const Visit& visit) {
      return visit.user != first->user || visit.restaurant != first->restaurant;
    });
    const Review& latest =
        *std::ranges::max_element(first, last, {}, [](const Visit& visit) {
           return std::tuple(visit.review->stars.has_value(), visit.review->unix_seconds,
                             visit.review->arrival, visit.review);
         })->review;
    const uint32_t position = &latest - snapshot.reviews().data();
    const float stars = latest.stars.value_or(guesses.empty() ? 0 : guesses[position]);
    if (stars == 0) {
      histories.unrated.push_back({first->user, first->restaurant, 0});
      continue;
    }
    User& user = histories.users[first->user];
    if (user.rating_count++ == 0) user.first = histories.ratings.size();
    histories.ratings.push_back({first->user, first->restaurant, stars, DayOf(latest)});
    histories.reviews.push_back(last - first == 1 && latest.stars ? position : kNoSingleReview);
  }
  return histories;
}

}  // namespace maitre
