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

// What is usual comes from up to this many batches of the newest records: three weeks of nights.
constexpr size_t kMostBatches = 20;
// The share of likes must leave the batches' range by this many standard errors. It must also move
// by kLikeShift, or lose half of the likes or of the dislikes, as a large batch has little error.
constexpr double kLikeErrors = 2;
constexpr double kLikeShift = 0.2;
// The share by known users must fall below this part of the lowest batch's.
constexpr double kLeastReturning = 0.2;
// If 20 are expected, luck gives fewer than a fifth of them on 3 nights in a million.
constexpr double kFewestExpected = 20;
// The share of known businesses must fall below this part of the usual.
constexpr double kLeastKnown = 0.5;

// Whether something holds for one record.
struct Mark {
  uint32_t day;
  bool holds;
};

// A share, and how it varies between batches of records.
struct Usual {
  double mean = 0;
  double lowest = 1;
  double highest = 0;
};

// Over batches of `size` from the newer half of the marks. They are smaller if four would not fit.
std::optional<Usual> UsualShare(std::vector<Mark> marks, size_t size) {
  if (marks.size() < kFewestNew || size < kFewestNew) return std::nullopt;
  std::ranges::stable_sort(marks, {}, &Mark::day);
  size = std::min(size, marks.size() / 8);
  const size_t batches = std::min(kMostBatches, marks.size() / 2 / size);
  Usual usual;
  for (size_t i = 1; i <= batches; ++i) {
    const auto batch = absl::MakeSpan(marks).subspan(marks.size() - i * size, size);
    const double share = 1.0 * std::ranges::count_if(batch, &Mark::holds) / size;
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
  std::vector<Mark> marks;
  for (const Review& review : live.reviews()) {
    if (review.stars) marks.push_back({DayOf(review.unix_seconds), *review.stars >= kLikeStars});
  }
  size_t total = 0;
  double likes = 0;
  for (size_t i = 0; const Review& review : fresh.reviews()) {
    if (!is_new[i++] || !review.stars) continue;
    ++total;
    likes += *review.stars >= kLikeStars;
  }
  const std::optional<Usual> usual = UsualShare(std::move(marks), total);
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
  std::vector<Mark> marks;
  ForEachRecord(live, [&](const auto& record, uint32_t its_kind, size_t i) {
    if (its_kind != kind) return;
    const uint32_t day = DayOf(record.unix_seconds);
    const auto first = firsts.find(record.user_id);
    marks.push_back({day, first != firsts.end() &&
                              (day == 0 ? first->second.second < i : first->second.first < day)});
  });
  size_t total = 0;
  double returning = 0;
  ForEachRecord(fresh, [&](const auto& record, uint32_t its_kind, size_t i) {
    if (its_kind != kind || !is_new[i] || !businesses.contains(record.business_id)) return;
    ++total;
    returning += firsts.contains(record.user_id);
  });
  const std::optional<Usual> usual = UsualShare(std::move(marks), total);
  if (!usual) return std::nullopt;
  const double expected = usual->lowest * total;
  if (expected < kFewestExpected || returning >= kLeastReturning * expected) return std::nullopt;
  return absl::StrFormat(
      "%.0f%% of %d new %s are by known users, against the usual %.0f%% to %.0f%%, so either their "
      "user ids are damaged or many new people have arrived",
      100 * returning / total, total, kKindNames[kind], 100 * usual->lowest, 100 * usual->highest);
}

std::optional<std::string> TooManyStrays(const Snapshot& live, StrayCounts live_strays,
                                         const Snapshot& fresh, StrayCounts fresh_strays) {
  for (const auto& [name, known, now_known, strays, now_strays] :
       {std::tuple("reviews", std::ssize(live.reviews()), std::ssize(fresh.reviews()),
                   live_strays.reviews, fresh_strays.reviews),
        std::tuple("events", std::ssize(live.events()), std::ssize(fresh.events()),
                   live_strays.events, fresh_strays.events)}) {
    const int64_t added_strays = now_strays - strays;
    const int64_t added_known = std::max<int64_t>(now_known - known, 0);
    const int64_t added = added_known + added_strays;
    const double usual = strays == 0 ? 0 : 1.0 * strays / (strays + known);
    const double expected = (1 - usual) * added;
    if (added_strays < kFewestNew || expected < kFewestNew || added_known >= kLeastKnown * expected)
      continue;
    return absl::StrFormat(
        "%d of %d new %s are of unknown businesses, against the usual %.0f%%, so either their "
        "business ids are damaged or those businesses have yet to be imported",
        added_strays, added, name, 100 * usual);
  }
  return std::nullopt;
}

}  // namespace maitre
