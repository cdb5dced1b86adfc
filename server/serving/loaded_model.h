#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <tuple>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "engine/hours/hours_model.h"
#include "engine/taste/serving/recommender.h"
#include "storage/models/inventory.h"

namespace maitre {

// One version of a model in memory, ready to answer. A model of hours serves any dataset. A model
// of tastes holds one revision of the dataset that it was trained on.
struct LoadedModel {
  // The model's id and, for tastes, the revision's number and time.
  using Key = std::tuple<int64_t, int32_t, int64_t>;
  using Handle = std::shared_ptr<const LoadedModel>;

  static Key KeyOf(const storage::Inventory::Model& model, storage::DatasetRevision data) {
    return model.task == v1::HOURS ? Key(model.id, 0, 0)
                                   : Key(model.id, data.revision, data.made_at);
  }

  Key key() const { return KeyOf(stored, data); }

  storage::Inventory::Model stored;
  storage::DatasetRevision data;
  // Only the one for the model's task is set.
  std::unique_ptr<const HoursModel> hours;
  std::unique_ptr<const Recommender> recommender;
  // An estimate of the memory that it holds.
  int64_t bytes = 0;
  // Whether a later revision was made from this one, and so shares nearly all of its memory.
  mutable std::atomic<bool> updated = false;
};

// Whether a failed load could succeed later, with no change to what is stored or to the plugins.
inline bool IsTransient(const absl::Status& failure) {
  return absl::IsUnavailable(failure) || absl::IsResourceExhausted(failure) ||
         absl::IsNotFound(failure) || absl::IsAborted(failure) || absl::IsCancelled(failure) ||
         absl::IsDeadlineExceeded(failure);
}

// The report of a failed allocation ends with these words, both here and in the plugin SDK.
inline constexpr char kOutOfMemory[] = "out of memory";

inline bool IsOutOfMemory(const absl::Status& failure) {
  return absl::EndsWith(failure.message(), kOutOfMemory);
}

}  // namespace maitre
