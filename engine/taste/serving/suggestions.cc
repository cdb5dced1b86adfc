#include "engine/taste/serving/suggestions.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/match.h"

namespace maitre {
namespace {

constexpr size_t kMostSuggestions = 3;
// Up to this length, two slips would turn a word into too many others.
constexpr size_t kLongestWithOneSlip = 4;
// A shorter text is part of too many others.
constexpr size_t kShortestPart = 3;
// No suggestion is longer than about half of this, so a longer text is not searched for parts.
constexpr size_t kLongestWhole = 200;

}  // namespace

size_t EditDistance(absl::string_view a, absl::string_view b, size_t most) {
  if (a.size() > b.size() + most || b.size() > a.size() + most) return most + 1;
  // The last three rows of the table of distances between prefixes.
  const size_t width = b.size() + 1;
  absl::InlinedVector<size_t, 96> rows(3 * width);
  size_t* older = rows.data();
  size_t* above = older + width;
  size_t* row = above + width;
  for (size_t j = 0; j < width; ++j) row[j] = j;
  for (size_t i = 1; i <= a.size(); ++i) {
    row = std::exchange(older, std::exchange(above, row));
    size_t least = row[0] = i;
    for (size_t j = 1; j < width; ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], older[j - 2] + 1);
      least = std::min(least, row[j]);
    }
    if (least > most) return most + 1;
  }
  return row[b.size()];
}

Suggestions::Suggestions(std::string unknown_key, Reach reach)
    : unknown_(std::move(unknown_key)),
      reach_(unknown_.size() > kLongestWhole ? kSlips : reach),
      most_slips_(unknown_.size() <= kLongestWithOneSlip ? 1 : 2) {}

void Suggestions::Consider(absl::string_view key, absl::string_view spelling, size_t uses) {
  if (spelling.empty()) return;
  size_t distance = EditDistance(unknown_, key, most_slips_);
  if (distance > most_slips_) {
    absl::string_view part = key;
    absl::string_view whole = unknown_;
    if (part.size() > whole.size()) std::swap(part, whole);
    if (reach_ == kSlips || part.size() < kShortestPart || !absl::StrContains(whole, part)) return;
    distance = whole.size() - part.size();
  }
  near_.emplace_back(distance, -static_cast<ptrdiff_t>(uses), spelling);
}

std::vector<std::string> Suggestions::Best() {
  const auto end = near_.begin() + std::min(kMostSuggestions, near_.size());
  std::partial_sort(near_.begin(), end, near_.end());
  std::vector<std::string> best;
  for (auto each = near_.begin(); each != end; ++each) best.emplace_back(std::get<2>(*each));
  return best;
}

}  // namespace maitre
