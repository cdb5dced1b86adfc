#include "engine/taste/serving/visit_table.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <numeric>
#include <utility>

#include "absl/hash/hash.h"

namespace maitre {
namespace {

// An update copies the recent visits. Once they are one in this many of all visits, they are merged
// into the settled layer.
constexpr size_t kMostRecentOneIn = 32;

// The hash is seeded anew at each start of the server. With ten million users, two ids collide in
// about one start in 400,000.
uint64_t HashOf(absl::string_view user_id) { return absl::HashOf(user_id); }

size_t CountOf(const std::vector<VisitTable::Batch>& batches) {
  size_t count = 0;
  for (const VisitTable::Batch& batch : batches) count += batch.size();
  return count;
}

}  // namespace

VisitTable::Visit::Visit(absl::string_view user_id, const Action& its_action)
    : user(HashOf(user_id)), action(its_action) {}

VisitTable::Layer::Layer(std::vector<Batch> batches) : visits(CountOf(batches)) {
  const int bits = std::bit_width(visits.size() / 8 + 1);
  shift = 64 - bits;
  starts.resize((size_t{1} << bits) + 1);
  for (const Batch& batch : batches) {
    for (const Visit& visit : batch) ++starts[visit.user >> shift];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const Batch& batch : batches) {
    for (const Visit& visit : batch) visits[--starts[visit.user >> shift]] = visit;
  }
}

absl::Span<const VisitTable::Visit> VisitTable::Layer::BucketOf(uint64_t user) const {
  const size_t bucket = user >> shift;
  return absl::MakeSpan(visits).subspan(starts[bucket], starts[bucket + 1] - starts[bucket]);
}

VisitTable VisitTable::Updated(absl::Span<const uint32_t> replaced,
                               std::vector<Batch> fresh) const {
  VisitTable next = *this;
  if (replaced.empty()) return next;
  std::vector<bool> gone(std::max<size_t>(stale_.size(), std::ranges::max(replaced) + 1));
  next.stale_.resize(gone.size());
  for (const uint32_t restaurant : replaced) gone[restaurant] = next.stale_[restaurant] = true;
  std::ranges::copy_if(recent_->visits, std::back_inserter(fresh.emplace_back()),
                       [&](const Visit& visit) { return !gone[visit.action.restaurant]; });
  if (CountOf(fresh) < settled_->visits.size() / kMostRecentOneIn) {
    next.recent_ = std::make_shared<Layer>(std::move(fresh));
    return next;
  }
  Batch& kept = fresh.emplace_back();
  kept.reserve(settled_->visits.size());
  std::ranges::copy_if(settled_->visits, std::back_inserter(kept),
                       [&](const Visit& visit) { return !next.IsStale(visit); });
  VisitTable merged;
  merged.settled_ = std::make_shared<Layer>(std::move(fresh));
  return merged;
}

std::vector<Action> VisitTable::Of(absl::string_view user_id) const {
  const uint64_t user = HashOf(user_id);
  std::vector<Action> actions;
  for (const Visit& visit : settled_->BucketOf(user)) {
    if (visit.user == user && !IsStale(visit)) actions.push_back(visit.action);
  }
  for (const Visit& visit : recent_->BucketOf(user)) {
    if (visit.user == user) actions.push_back(visit.action);
  }
  std::ranges::sort(actions, {},
                    [](const Action& each) { return std::pair(each.restaurant, each.kind); });
  return actions;
}

}  // namespace maitre
