#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/hours/examples.h"

namespace maitre {

// Compares some of the examples with all of them, before any model is fitted.
class Contrast {
 public:
  // The examples must outlive it.
  explicit Contrast(const Examples& examples);

  // Whether these examples keep very different hours from the whole, or have reviews in other
  // words. A model of the whole then learns less about them than a model of them alone could.
  bool SetsApart(absl::Span<const uint32_t> members) const {
    return HoursDiffer(members) || WordsDiffer(members);
  }

 private:
  bool HoursDiffer(absl::Span<const uint32_t> members) const;
  bool WordsDiffer(absl::Span<const uint32_t> members) const;

  const Examples& examples_;
  std::vector<float> base_rates_;
  std::vector<uint32_t> uses_;  // Of each word, among the first words of each example.
  double squared_uses_ = 0;
};

}  // namespace maitre
