#pragma once

#include <functional>
#include <utility>

#include "absl/strings/string_view.h"

namespace maitre {

// Long work reports its stage here, and the fraction that is done, from 0 to 1. A default Progress
// reports to nobody.
class Progress {
 public:
  // Called often and from any thread, so it must be quick and thread-safe.
  using Listener = std::function<void(absl::string_view stage, double fraction)>;

  Progress() = default;
  explicit Progress(Listener listener) : listener_(std::move(listener)) {}

  void Report(absl::string_view stage, double fraction) const {
    if (listener_) listener_(stage, from_ + fraction * (to_ - from_));
  }

  // The progress of a step that takes up this stretch of the whole.
  Progress Part(double from, double to) const {
    Progress part = *this;
    part.from_ = from_ + from * (to_ - from_);
    part.to_ = from_ + to * (to_ - from_);
    return part;
  }

 private:
  Listener listener_;
  double from_ = 0;
  double to_ = 1;
};

}  // namespace maitre
