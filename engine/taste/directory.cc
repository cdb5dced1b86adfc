#include "engine/taste/directory.h"

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"
#include "engine/parallel.h"
#include "engine/records/business.h"
#include "engine/records/status.h"

namespace maitre {
namespace {

// Two of ten million users share one about once in 400,000 starts of the server.
uint64_t HashOf(absl::string_view user_id) { return user_id.empty() ? 0 : absl::HashOf(user_id); }

}  // namespace

Directory::Directory(const TasteModel& model) : listings_(model.business_ids().size()) {
  for (uint32_t i = 0; i < listings_.size(); ++i) {
    if (!model.business_ids()[i].empty()) numbers_[model.business_ids()[i]] = i;
  }
}

absl::StatusOr<Directory> Directory::Updated(const TasteModel& model,
                                             const Snapshot& changes) const {
  Directory next;
  next.numbers_ = numbers_;
  next.listings_ = listings_;
  next.sketches_ = sketches_;
  next.profiles_ = profiles_;
  const std::vector<std::optional<uint32_t>> numbers = next.List(changes);
  RETURN_IF_ERROR(next.AddProfiles(model, changes, numbers));

  const std::vector<uint32_t> restaurants = RestaurantsIn(changes);
  ASSIGN_OR_RETURN(const Histories read, model.Read(changes, restaurants, {}, {.parallel = true}));
  std::vector<Visit> fresh;
  for (const auto* ratings : {&read.ratings, &read.unrated}) {
    for (const MaitreRating& rating : *ratings) {
      const uint32_t number = numbers[restaurants[rating.restaurant]].value_or(0);
      fresh.push_back({HashOf(read.users[rating.user].id), {0, number, rating.stars, rating.day}});
    }
  }
  const auto key = [](const Visit& visit) {
    return std::pair(visit.user, visit.rating.restaurant);
  };
  std::ranges::stable_sort(fresh, {}, key);

  std::vector<uint8_t> replaced(next.listings_.size());
  for (const std::optional<uint32_t> number : numbers) {
    if (number) replaced[*number] = 1;
  }
  next.visits_.reserve(visits_.size() + fresh.size());
  for (const Visit& visit : visits_) {
    if (replaced[visit.rating.restaurant] == 0) next.visits_.push_back(visit);
  }
  const auto middle = next.visits_.insert(next.visits_.end(), fresh.begin(), fresh.end());
  std::ranges::inplace_merge(next.visits_, middle, {}, key);
  next.Summarise();
  return next;
}

std::vector<std::optional<uint32_t>> Directory::List(const Snapshot& changes) {
  std::vector<std::optional<uint32_t>> numbers;
  for (const v1::Business& business : changes.businesses()) {
    const bool restaurant = IsRestaurant(business);
    if (!restaurant && !numbers_.contains(business.business_id())) {
      numbers.emplace_back();
      continue;
    }
    const uint32_t number =
        numbers_.try_emplace(business.business_id(), listings_.size()).first->second;
    if (number == listings_.size()) listings_.emplace_back();
    listings_[number] = restaurant ? std::make_shared<const Listing>(business) : nullptr;
    sketches_.resize(listings_.size());
    if (restaurant) sketches_[number] = Sketch::Of(*listings_[number]);
    numbers.emplace_back(number);
  }
  return numbers;
}

absl::Status Directory::AddProfiles(const TasteModel& model, const Snapshot& changes,
                                    absl::Span<const std::optional<uint32_t>> numbers) {
  catalogue_ = model.catalogue();
  const uint32_t trained = std::exchange(catalogue_.size, listings_.size());
  profiles_.resize(listings_.size() - trained);
  RETURN_IF_ERROR(TryParallelFor(numbers.size(), [&](size_t position) -> absl::Status {
    const std::optional<uint32_t> number = numbers[position];
    if (!number || *number < trained) return absl::OkStatus();
    ASSIGN_OR_RETURN(std::vector<Block> rows, model.Profile(changes, position));
    profiles_[*number - trained] = std::make_shared<const std::vector<Block>>(std::move(rows));
    return absl::OkStatus();
  }));
  for (const auto& rows : profiles_) {
    for (size_t i = 0; i < rows->size(); ++i) catalogue_.blocks[i].Append((*rows)[i]);
  }
  return absl::OkStatus();
}

void Directory::Summarise() {
  struct Total {
    double count = 0;
    double stars = 0;
    double likes = 0;
  };
  std::vector<Total> totals(listings_.size());
  for (const Visit& visit : visits_) {
    auto& [count, stars, likes] = totals[visit.rating.restaurant];
    count += visit.rating.stars > 0;
    stars += visit.rating.stars;
    likes += Likes(visit.rating);
  }
  for (uint32_t i = 0; i < listings_.size(); ++i) {
    const auto [count, stars, likes] = totals[i];
    popularity_.push_back(likes * likes / std::max(count, 1.0));
    catalogue_.receptions.push_back(
        {static_cast<float>(count), static_cast<float>(stars / std::max(count, 1.0))});
    if (!listings_[i] || listings_[i]->business.closed_for_good()) {
      never_offered_.push_back(i);
    } else if (!listings_[i]->hours.complete()) {
      lacks_some_hours_ = true;
    }
  }
}

std::optional<uint32_t> Directory::Find(absl::string_view business_id) const {
  const auto found = numbers_.find(business_id);
  if (found == numbers_.end() || !listings_[found->second]) return std::nullopt;
  return found->second;
}

std::vector<MaitreRating> Directory::VisitsOf(absl::string_view user_id) const {
  std::vector<MaitreRating> ratings;
  if (user_id.empty()) return ratings;
  const uint64_t user = HashOf(user_id);
  auto visit = std::ranges::lower_bound(visits_, user, {}, &Visit::user);
  for (; visit != visits_.end() && visit->user == user; ++visit) ratings.push_back(visit->rating);
  return ratings;
}

}  // namespace maitre
