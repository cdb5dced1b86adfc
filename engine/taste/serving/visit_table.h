#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/taste/history/actions.h"

namespace maitre {

// Everybody's actions, by user. It is immutable, and shares most of its memory with the table
// that it was updated from, so that a few new reviews cost little in a large dataset.
class VisitTable {
 public:
  // `user_id` must not be empty.
  struct Visit {
    Visit() = default;
    Visit(absl::string_view user_id, const Action& its_action);

    uint64_t user;  // A hash of the id.
    Action action;
  };
  using Batch = std::vector<Visit>;

  // Returns a table in which the `replaced` restaurants have only the visits in `fresh`. There must
  // be at most one visit for each user, restaurant and kind.
  VisitTable Updated(absl::Span<const uint32_t> replaced, std::vector<Batch> fresh) const;

  // A user's actions, sorted by restaurant and kind.
  std::vector<Action> Of(absl::string_view user_id) const;

 private:
  // Visits in buckets, by the first bits of their users' hashes.
  struct Layer {
    explicit Layer(std::vector<Batch> batches);
    absl::Span<const Visit> BucketOf(uint64_t user) const;

    int shift;
    std::vector<uint32_t> starts;
    std::vector<Visit> visits;
  };

  bool IsStale(const Visit& settled) const {
    return settled.action.restaurant < stale_.size() && stale_[settled.action.restaurant];
  }

  std::shared_ptr<const Layer> settled_ = std::make_shared<Layer>(std::vector<Batch>());
  std::shared_ptr<const Layer> recent_ = settled_;
  std::vector<bool> stale_;  // The restaurants whose visits are in recent_, and not in settled_.
};

}  // namespace maitre
