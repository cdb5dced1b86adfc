#include "engine/taste/serving/serving_index.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "engine/parallel.h"
#include "engine/records/business.h"

namespace maitre {
namespace {

// Reviews and events are read in runs of about this many, whose users fit in the processor's cache.
constexpr size_t kReviewsPerRun = 1 << 16;

std::vector<std::vector<uint32_t>> RunsOfRestaurants(const Snapshot& snapshot) {
  std::vector<std::vector<uint32_t>> runs;
  size_t reviews = kReviewsPerRun;
  for (const uint32_t position : RestaurantsIn(snapshot)) {
    if (reviews >= kReviewsPerRun) {
      runs.emplace_back();
      reviews = 0;
    }
    runs.back().push_back(position);
    reviews += snapshot.ReviewsOf(position).size() + snapshot.EventsOf(position).size();
  }
  return runs;
}

}  // namespace

ServingIndex::ServingIndex(const TasteModel& model) : catalogue_(model.catalogue()) {
  auto numbers = std::make_shared<Numbers>(catalogue_.size);
  for (uint32_t i = 0; i < catalogue_.size; ++i) {
    if (!model.business_ids()[i].empty()) (*numbers)[model.business_ids()[i]] = i;
  }
  numbers_ = std::move(numbers);
  listings_.Grow(catalogue_.size);
}

absl::StatusOr<ServingIndex> ServingIndex::Updated(const TasteModel& model,
                                                   const Snapshot& changes) const {
  ServingIndex next = *this;
  const std::vector<std::optional<uint32_t>> numbers = next.AssignNumbers(changes);
  next.SetListings(changes, numbers);
  next.facets_.Update(changes, numbers);
  RETURN_IF_ERROR(next.AddProfiles(model, changes, numbers));
  RETURN_IF_ERROR(next.AddActions(model, changes, numbers));
  return next;
}

std::vector<std::optional<uint32_t>> ServingIndex::AssignNumbers(const Snapshot& changes) {
  std::vector<std::optional<uint32_t>> numbers;
  std::shared_ptr<Numbers> grown;
  for (const v1::Business& business : changes.businesses()) {
    std::optional<uint32_t>& number = numbers.emplace_back();
    if (const auto found = numbers_->find(business.business_id()); found != numbers_->end()) {
      number = found->second;
    } else if (IsRestaurant(business)) {
      if (!grown) numbers_ = grown = std::make_shared<Numbers>(*numbers_);
      number = (*grown)[business.business_id()] = catalogue_.size++;
    }
  }
  return numbers;
}

void ServingIndex::SetListings(const Snapshot& changes, Positions numbers) {
  listings_.Grow(catalogue_.size);
  summaries_.resize(catalogue_.size);
  std::vector<std::shared_ptr<const Listing>> fresh(numbers.size());
  ParallelFor(numbers.size(), [&](size_t position) {
    const std::optional<uint32_t> number = numbers[position];
    if (!number) return;
    const v1::Business& business = changes.businesses()[position];
    if (IsRestaurant(business)) fresh[position] = std::make_shared<const Listing>(business);
    summaries_[*number] = fresh[position] ? ListingSummary::Of(*fresh[position]) : ListingSummary();
  });
  for (size_t position = 0; position < numbers.size(); ++position) {
    if (numbers[position]) listings_.Set(*numbers[position], std::move(fresh[position]));
  }
  never_offered_.clear();
  lacks_some_hours_ = false;
  for (uint32_t i = 0; i < summaries_.size(); ++i) {
    if (!summaries_[i].in_business) never_offered_.push_back(i);
    lacks_some_hours_ |= summaries_[i].in_business && !summaries_[i].has_all_hours;
  }
}

absl::Status ServingIndex::AddProfiles(const TasteModel& model, const Snapshot& changes,
                                       Positions numbers) {
  const uint32_t trained = model.catalogue().size;
  if (std::ranges::none_of(numbers, [&](auto number) { return number >= trained; }))
    return absl::OkStatus();
  profiles_.resize(catalogue_.size - trained);
  RETURN_IF_ERROR(TryParallelFor(numbers.size(), [&](size_t position) -> absl::Status {
    const std::optional<uint32_t> number = numbers[position];
    if (!number || *number < trained) return absl::OkStatus();
    ASSIGN_OR_RETURN(std::vector<Block> rows, model.Profile(changes, position));
    profiles_[*number - trained] = std::make_shared<const std::vector<Block>>(std::move(rows));
    return absl::OkStatus();
  }));
  catalogue_.blocks = std::make_shared<std::vector<Block>>(*model.catalogue().blocks);
  for (const auto& rows : profiles_) {
    for (size_t i = 0; i < rows->size(); ++i) (*catalogue_.blocks)[i].Append((*rows)[i]);
  }
  return absl::OkStatus();
}

absl::Status ServingIndex::AddActions(const TasteModel& model, const Snapshot& changes,
                                      Positions numbers) {
  std::vector<std::vector<Action>> by_position(numbers.size());
  const std::vector<std::vector<uint32_t>> runs = RunsOfRestaurants(changes);
  std::vector<VisitTable::Batch> fresh(runs.size());
  RETURN_IF_ERROR(TryParallelFor(runs.size(), [&](size_t run) -> absl::Status {
    ASSIGN_OR_RETURN(const Histories read, model.Read(changes, runs[run], {}, {}));
    fresh[run].reserve(read.actions.size());
    std::vector<Action> merged;
    for (uint32_t user = 0; user < read.users.size(); ++user) {
      merged.clear();
      for (const Action& action : read.ActionsOf(user)) AppendMerged(action, merged);
      for (Action action : merged) {
        const uint32_t position = runs[run][action.restaurant];
        action.restaurant = numbers[position].value_or(0);
        by_position[position].push_back(action);
        if (!read.users[user].id.empty()) fresh[run].emplace_back(read.users[user].id, action);
      }
    }
    return absl::OkStatus();
  }));

  popularity_.resize(catalogue_.size);
  catalogue_.receptions.resize(catalogue_.size);
  actions_at_.Grow(catalogue_.size);
  const auto count_days = [&](const std::vector<Action>& actions, int sign) {
    for (const Action& action : actions)
      day_counts_.Add(action.day, sign * model.kind_weights().Of(action));
  };
  std::vector<uint32_t> replaced;
  for (size_t position = 0; position < numbers.size(); ++position) {
    const std::optional<uint32_t> number = numbers[position];
    if (!number) continue;
    if (actions_at_[*number]) count_days(*actions_at_[*number], -1);
    count_days(by_position[position], 1);
    SetActions(replaced.emplace_back(*number), std::move(by_position[position]));
  }
  SumActivities(model.kind_weights(), replaced);
  visits_ = visits_.Updated(replaced, std::move(fresh));
  return absl::OkStatus();
}

void ServingIndex::SetActions(uint32_t restaurant, std::vector<Action> actions) {
  double count = 0;
  double stars = 0;
  double likes = 0;
  for (const Action& action : actions) {
    count += action.stars > 0;
    stars += action.stars;
    likes += action.stars >= kLikeStars;
  }
  popularity_[restaurant] = likes * likes / std::max(count, 1.0);
  catalogue_.receptions[restaurant] = {static_cast<float>(count),
                                       static_cast<float>(stars / std::max(count, 1.0))};
  actions.shrink_to_fit();
  actions_at_.Set(restaurant, std::make_shared<const std::vector<Action>>(std::move(actions)));
}

void ServingIndex::SumActivities(const KindWeights& weights, absl::Span<const uint32_t> changed) {
  const Calendar before = std::exchange(catalogue_.calendar, Calendar(day_counts_));
  const Calendar& calendar = catalogue_.calendar;
  const auto sum_up = [&](size_t restaurant) {
    ActivitySum sum;
    if (actions_at_[restaurant]) {
      for (const Action& action : *actions_at_[restaurant])
        sum.Add(weights.Of(action), calendar.AgeOf(action.day), action.stars);
    }
    catalogue_.activities[restaurant] = sum.Result(calendar);
  };
  catalogue_.activities.resize(catalogue_.size);
  if (calendar.AgreesWith(before, day_counts_)) {
    std::ranges::for_each(changed, sum_up);
  } else {
    ParallelFor(catalogue_.size, sum_up);
  }
}

std::optional<uint32_t> ServingIndex::Find(absl::string_view business_id) const {
  const auto found = numbers_->find(business_id);
  if (found == numbers_->end() || !listings_[found->second]) return std::nullopt;
  return found->second;
}

}  // namespace maitre
