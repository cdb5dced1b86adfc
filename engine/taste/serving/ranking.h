#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/taste/taste_model.h"

namespace maitre {

// A candidate, by its position among those given or its number in the catalogue.
struct Ranked {
  uint32_t position;
  float like;
  float order;
};

// Gives out one person's candidates, best first, just as TasteModel::Score would order them. Each
// has a ceiling on its order, which is cheap to find, and only those with high ceilings are scored
// in full. It borrows its arguments.
class Ranking {
 public:
  // Call Survey or Adopt next.
  Ranking(const TasteModel& model, const History& history, const Catalogue& catalogue,
          Candidates candidates)
      : model_(model), history_(history), catalogue_(catalogue), candidates_(candidates) {}

  // Goes by the model's order.
  absl::Status Survey();
  // Goes by this order, in which minus infinity drops a candidate. With no `like`, the chances are
  // the model's.
  void Adopt(Scores scores);

  size_t size() const { return ceilings_.size(); }
  // These two are for use before the first Take.
  bool holds(uint32_t position) const { return ceilings_[position] > -INFINITY; }
  void Drop(uint32_t position) { ceilings_[position] = -INFINITY; }

  absl::StatusOr<Scores> At(absl::Span<const uint32_t> positions) const;

  // The next best `count`, or all that are left, of those that have at least this chance and whose
  // position is `wanted`. The earlier comes first among equals.
  absl::StatusOr<std::vector<Ranked>> Take(size_t count, float least_chance,
                                           absl::FunctionRef<bool(uint32_t)> wanted);

 private:
  // Lowers the bar so that at least `count` more ceilings reach it, and drops and gives those.
  std::vector<uint32_t> Skim(size_t count);

  const TasteModel& model_;
  const History& history_;
  const Catalogue& catalogue_;
  Candidates candidates_;

  Signals rank_signals_;
  Scores known_;                 // Either part is empty, or holds all candidates.
  std::vector<float> ceilings_;  // Minus infinity for one that is dropped or scored.
  float bar_ = INFINITY;         // Above every ceiling, unless none is left.
  std::vector<Ranked> scored_;   // Not yet taken, best first.
};

}  // namespace maitre
