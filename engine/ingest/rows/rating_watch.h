#pragma once

#include <cmath>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

namespace maitre {

// Notices that the ratings of a file's reviews are really their restaurants' averages: no two
// reviews of one restaurant differ, though some ratings are fractions.
class RatingWatch {
 public:
  // `joined` says that the row describes the restaurant too, and so is likely to have its average.
  void Add(absl::string_view business_id, double rating, bool joined) {
    if (vary_) return;
    const auto [first, added] = first_ratings_.try_emplace(business_id, rating);
    if (added) {
      signs_ += joined && 2 * rating != std::floor(2 * rating);  // Such as 4.3.
      return;
    }
    vary_ = first->second != rating;
    if (rating != std::floor(rating)) signs_ += joined ? kMostByChance + 1 : 1;
    if (vary_) first_ratings_ = {};
  }

  bool AreAverages() const { return !vary_ && signs_ > kMostByChance; }

 private:
  static constexpr int kMostByChance = 4;  // People who give half stars may agree.

  absl::flat_hash_map<std::string, double> first_ratings_;
  int64_t signs_ = 0;  // Ratings that look like an average.
  bool vary_ = false;
};

}  // namespace maitre
