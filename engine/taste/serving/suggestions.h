#pragma once

#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/string_view.h"

namespace maitre {

// The fewest insertions, deletions, changes and swaps of neighbours that turn one text into the
// other, by bytes. Any number above `most` may be given as `most` + 1.
size_t EditDistance(absl::string_view a, absl::string_view b, size_t most);

// Picks the known texts that somebody most likely meant by an unknown one.
class Suggestions {
 public:
  enum Reach {
    // Only what a slip of a letter or two explains, so that nothing private can be fished for.
    kSlips,
    // Also what holds the unknown text, or is held in it.
    kSlipsAndParts,
  };

  // Keys are texts in the form in which they are compared.
  Suggestions(std::string unknown_key, Reach reach);

  // The spelling must outlive this, and is ignored if it is empty. `uses` decides ties.
  void Consider(absl::string_view key, absl::string_view spelling, size_t uses);

  // Up to three, the nearest first.
  std::vector<std::string> Best();

 private:
  const std::string unknown_;
  const Reach reach_;
  const size_t most_slips_;
  // Each one's distance, its uses counted down from 0, and its spelling.
  std::vector<std::tuple<size_t, ptrdiff_t, absl::string_view>> near_;
};

}  // namespace maitre
