#include "engine/taste/directory.h"

#include <algorithm>
#include <utility>

#include "engine/parallel.h"
#include "engine/records/business.h"
#include "engine/records/status.h"

namespace maitre {
namespace {

// Reviews are read in runs of about this many, whose users fit in the processor's cache.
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
    reviews += snapshot.ReviewsOf(position).size();
  }
  return runs;
}

}  // namespace

Directory::Directory(const TasteModel& model)
    : listings_(model.business_ids().size()), catalogue_(model.catalogue()) {
  auto numbers = std::make_shared<Numbers>(listings_.size());
  for (uint32_t i = 0; i < listings_.size(); ++i) {
    if (!model.business_ids()[i].empty()) (*numbers)[model.business_ids()[i]] = i;
  }
  numbers_ = std::move(numbers);
}

absl::StatusOr<Directory> Directory::Updated(const TasteModel& model,
                                             const Snapshot& changes) const {
  Directory next = *this;
  const std::vector<std::optional<uint32_t>> numbers = next.Number(changes);
  next.List(changes, numbers);
  RETURN_IF_ERROR(next.AddProfiles(model, changes, numbers));
  RETURN_IF_ERROR(next.AddRatings(model, changes, numbers));
  return next;
}

std::vector<std::optional<uint32_t>> Directory::Number(const Snapshot& changes) {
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

void Directory::List(const Snapshot& changes, Positions numbers) {
  listings_.resize(catalogue_.size);
  sketches_.resize(catalogue_.size);
  ParallelFor(numbers.size(), [&](size_t position) {
    const std::optional<uint32_t> number = numbers[position];
    if (!number) return;
    const v1::Business& business = changes.businesses()[position];
    const bool listed = IsRestaurant(business);
    listings_[*number] = listed ? std::make_shared<const Listing>(business) : nullptr;
    sketches_[*number] = listed ? Sketch::Of(*listings_[*number]) : Sketch();
  });
  never_offered_.clear();
  lacks_some_hours_ = false;
  for (uint32_t i = 0; i < sketches_.size(); ++i) {
    if (!sketches_[i].in_business) never_offered_.push_back(i);
    lacks_some_hours_ |= sketches_[i].in_business && !sketches_[i].has_all_hours;
  }
}

absl::Status Directory::AddProfiles(const TasteModel& model, const Snapshot& changes,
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

absl::Status Directory::AddRatings(const TasteModel& model, const Snapshot& changes,
                                   Positions numbers) {
  struct Total {
    double count = 0;
    double stars = 0;
    double likes = 0;
  };
  std::vector<Total> totals(numbers.size());
  const std::vector<std::vector<uint32_t>> runs = RunsOfRestaurants(changes);
  std::vector<VisitTable::Batch> fresh(runs.size());
  RETURN_IF_ERROR(TryParallelFor(runs.size(), [&](size_t run) -> absl::Status {
    ASSIGN_OR_RETURN(const Histories read, model.Read(changes, runs[run], {}, {}));
    fresh[run].reserve(read.ratings.size() + read.unrated.size());
    for (const auto* ratings : {&read.ratings, &read.unrated}) {
      for (const MaitreRating& rating : *ratings) {
        const uint32_t position = runs[run][rating.restaurant];
        auto& [count, stars, likes] = totals[position];
        count += rating.stars > 0;
        stars += rating.stars;
        likes += Likes(rating);
        const absl::string_view user = read.users[rating.user].id;
        const MaitreRating numbered = {0, numbers[position].value_or(0), rating.stars, rating.day};
        if (!user.empty()) fresh[run].emplace_back(user, numbered);
      }
    }
    return absl::OkStatus();
  }));

  popularity_.resize(catalogue_.size);
  catalogue_.receptions.resize(catalogue_.size);
  std::vector<uint32_t> replaced;
  for (size_t position = 0; position < numbers.size(); ++position) {
    const std::optional<uint32_t> number = numbers[position];
    if (!number) continue;
    replaced.push_back(*number);
    const auto [count, stars, likes] = totals[position];
    popularity_[*number] = likes * likes / std::max(count, 1.0);
    catalogue_.receptions[*number] = {static_cast<float>(count),
                                      static_cast<float>(stars / std::max(count, 1.0))};
  }
  visits_ = visits_.Updated(replaced, std::move(fresh));
  return absl::OkStatus();
}

std::optional<uint32_t> Directory::Find(absl::string_view business_id) const {
  const auto found = numbers_->find(business_id);
  if (found == numbers_->end() || !listings_[found->second]) return std::nullopt;
  return found->second;
}

}  // namespace maitre
