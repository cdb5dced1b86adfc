#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/taste/taste_model.h"

namespace maitre {

// A scored candidate. `position` is its index among the given candidates, or its number in the
// catalogue if none were given.
struct Ranked {
  uint32_t position;
  float like;
  float order;
};

// Returns one person's candidates, best first, in the order that TasteModel::Score would give. It
// computes a cheap upper bound on each candidate's order, and fully scores only those with high
// bounds. Its arguments must outlive it.
class Ranking {
 public:
  // Call UseModelOrder or UseOrder before any other method.
  Ranking(const TasteModel& model, const History& history, const Catalogue& catalogue,
          Candidates candidates)
      : model_(model), history_(history), catalogue_(catalogue), candidates_(candidates) {}

  // Ranks by the model's order.
  absl::Status UseModelOrder();
  // Ranks by scores.order, where minus infinity drops a candidate. If scores.like is empty, the
  // chances come from the model.
  void UseOrder(Scores scores);

  size_t size() const { return bounds_.size(); }
  // These two are for use before the first Take.
  bool holds(uint32_t position) const { return bounds_[position] > -INFINITY; }
  void Drop(uint32_t position) { bounds_[position] = -INFINITY; }

  // Fully scores the candidates at these positions.
  absl::StatusOr<Scores> At(absl::Span<const uint32_t> positions) const;

  // Returns the next best `count` candidates, or all that are left. It skips those whose chance is
  // below `least_chance`, or whose position is not `wanted`. Ties go to the lower position.
  absl::StatusOr<std::vector<Ranked>> Take(size_t count, float least_chance,
                                           absl::FunctionRef<bool(uint32_t)> wanted);

 private:
  // Lowers bar_ until at least `count` more bounds reach it. Removes those, and returns their
  // positions.
  std::vector<uint32_t> TakeHighestBounds(size_t count);

  const TasteModel& model_;
  const History& history_;
  const Catalogue& catalogue_;
  Candidates candidates_;

  Signals rank_signals_;
  Scores known_;                // Scores given in advance. Each part is empty or complete.
  std::vector<float> bounds_;   // Minus infinity for one that is dropped or scored.
  float bar_ = INFINITY;        // Every bound that is left is below this.
  std::vector<Ranked> scored_;  // Not yet taken, best first.
};

}  // namespace maitre
