#include "engine/retraining/new_records.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "engine/taste/history/histories.h"

namespace maitre {
namespace {

// The usual range of a share is measured on up to this many batches of the newest records. With a
// batch for each night, that is three weeks.
constexpr size_t kMostBatches = 20;
// For an alarm, the share of likes must leave the batches' range by this many standard errors. It
// must also move by kLikeShift, or lose half of the likes or of the dislikes, as a large batch has
// little error.
constexpr double kLikeErrors = 2;
constexpr double kLikeShift = 0.2;
// For an alarm, the share of records by known users must be below this fraction of the lowest share
// in any batch.
constexpr double kLeastReturning = 0.2;
// That alarm also needs this many records by known users to be expected. Luck then gives fewer than
// a fifth of them on 3 nights in a million.
constexpr double kFewestExpected = 20;
// For an alarm, the share of records of known businesses must be below this fraction of the usual.
constexpr double kLeastKnown = 0.5;

// The day of one record, and whether it has the property whose share is being measured.
struct Observation {
  uint32_t day;
  bool holds;
};

// A share, and how it varies between batches of records.
struct ShareRange {
  double mean = 0;
  double lowest = 1;
  double highest = 0;
};

// Measures the share in batches of `size`, taken from the newer half of the observations. The
// batches are made smaller if four of them would not fit.
std::optional<ShareRange> UsualShare(std::vector<Observation> observations, size_t size) {
  if (observations.size() < kFewestNew || size < kFewestNew) return std::nullopt;
  std::ranges::stable_sort(observations, {}, &Observation::day);
  size = std::min(size, observations.size() / 8);
  const size_t batches = std::min(kMostBatches, observations.size() / 2 / size);
  ShareRange usual;
  for (size_t i = 1; i <= batches; ++i) {
    const auto batch = absl::MakeSpan(observations).subspan(observations.size() - i * size, size);
    const double share = 1.0 * std::ranges::count_if(batch, &Observation::holds) / size;
    usual.mean += share / batches;
    usual.lowest = std::min(usual.lowest, share);
    usual.highest = std::max(usual.highest, share);
  }
  return usual;
}

// Calls use(record, kind, position) for each review and then each event.
void ForEachRecord(const Snapshot& snapshot, const auto& use) {
  size_t position = 0;
  for (const Review& each : snapshot.reviews()) use(each, uint32_t{MAITRE_REVIEW}, position++);
  for (const Event& each : snapshot.events())
    use(each, static_cast<uint32_t>(each.kind), position++);
}

}  // namespace

std::vector<bool> OfKind(const Snapshot& snapshot, std::vector<bool> mask, uint32_t kind) {
  ForEachRecord(snapshot, [&](const auto&, uint32_t its_kind, size_t i) {
    if (its_kind != kind) mask[i] = false;
  });
  return mask;
}

std::optional<std::string> OddLikes(const Snapshot& live, const Snapshot& fresh,
                                    const std::vector<bool>& is_new) {
  std::vector<Observation> observations;
  for (const Review& review : live.reviews()) {
    if (review.stars)
      observations.push_back({DayOf(review.unix_seconds), *review.stars >= kLikeStars});
  }
  size_t total = 0;
  double likes = 0;
  for (size_t i = 0; const Review& review : fresh.reviews()) {
    if (!is_new[i++] || !review.stars) continue;
    ++total;
    likes += *review.stars >= kLikeStars;
  }
  const std::optional<ShareRange> usual = UsualShare(std::move(observations), total);
  if (!usual) return std::nullopt;
  const double share = likes / total;
  const double luck = kLikeErrors * std::sqrt(usual->mean * (1 - usual->mean) / total);
  const double room = share < usual->mean ? usual->mean : 1 - usual->mean;
  if ((usual->lowest - luck <= share && share <= usual->highest + luck) ||
      std::abs(share - usual->mean) <= std::min(kLikeShift, room / 2)) {
    return std::nullopt;
  }
  return absl::StrFormat(
      "the %d new ratings look damaged, as %.0f%% of them are likes, against the usual %.0f%% to "
      "%.0f%%",
      total, 100 * share, 100 * usual->lowest, 100 * usual->highest);
}

std::optional<std::string> TooFewReturn(const Snapshot& live, const Snapshot& fresh,
                                        const std::vector<bool>& is_new, uint32_t kind) {
  // The day and the position of each user's first record.
  absl::flat_hash_map<absl::string_view, std::pair<uint32_t, size_t>> firsts;
  absl::flat_hash_set<absl::string_view> businesses;
  ForEachRecord(live, [&](const auto& record, uint32_t, size_t i) {
    businesses.insert(record.business_id);
    if (record.user_id.empty()) return;
    const std::pair here(DayOf(record.unix_seconds), i);
    auto& first = firsts.try_emplace(record.user_id, here).first->second;
    first = std::min(first, here);
  });
  // A visitor who views ten places on their first day has not returned nine times.
  std::vector<Observation> observations;
  ForEachRecord(live, [&](const auto& record, uint32_t its_kind, size_t i) {
    if (its_kind != kind) return;
    const uint32_t day = DayOf(record.unix_seconds);
    const auto first = firsts.find(record.user_id);
    observations.push_back({day, first != firsts.end() && (day == 0 ? first->second.second < i
                                                                    : first->second.first < day)});
  });
  size_t total = 0;
  double returning = 0;
  ForEachRecord(fresh, [&](const auto& record, uint32_t its_kind, size_t i) {
    if (its_kind != kind || !is_new[i] || !businesses.contains(record.business_id)) return;
    ++total;
    returning += firsts.contains(record.user_id);
  });
  const std::optional<ShareRange> usual = UsualShare(std::move(observations), total);
  if (!usual) return std::nullopt;
  const double expected = usual->lowest * total;
  if (expected < kFewestExpected || returning >= kLeastReturning * expected) return std::nullopt;
  return absl::StrFormat(
      "%.0f%% of %d new %s are by known users, against the usual %.0f%% to %.0f%%, so either their "
      "user ids are damaged or many new people have arrived",
      100 * returning / total, total, kKindNames[kind], 100 * usual->lowest, 100 * usual->highest);
}

std::optional<std::string> TooManyUnknownBusinesses(const Snapshot& live, const Snapshot& fresh) {
  using Counts = std::tuple<const char*, int64_t, int64_t, int64_t, int64_t>;
  for (const auto& [name, known, now_known, unknown, now_unknown] :
       {Counts("reviews", live.reviews().size(), fresh.reviews().size(), live.reviews_left_out(),
               fresh.reviews_left_out()),
        Counts("events", live.events().size(), fresh.events().size(), live.events_left_out(),
               fresh.events_left_out())}) {
    const int64_t added_unknown = now_unknown - unknown;
    const int64_t added_known = std::max<int64_t>(now_known - known, 0);
    const int64_t added = added_known + added_unknown;
    const double usual = unknown == 0 ? 0 : 1.0 * unknown / (unknown + known);
    const double expected = (1 - usual) * added;
    if (added_unknown < kFewestNew || expected < kFewestNew ||
        added_known >= kLeastKnown * expected)
      continue;
    return absl::StrFormat(
        "%d of %d new %s are of unknown businesses, against the usual %.0f%%, so either their "
        "business ids are damaged or those businesses have yet to be imported",
        added_unknown, added, name, 100 * usual);
  }
  return std::nullopt;
}

}  // namespace maitre
