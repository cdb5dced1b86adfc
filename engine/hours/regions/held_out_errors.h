// The decisions about a region that its held-out errors make. In each block, a row is 168
// probabilities or labels for one listed restaurant.
#pragma once

#include "engine/pipeline/block.h"

namespace maitre {

// How much lower the squared error of some probabilities is than that of others, as a share of the
// latter.
struct Gain {
  static Gain Of(const Block& better, const Block& worse, const Block& weeks);

  // Whether it is large enough to matter.
  bool is_useful() const;
  // Whether it is useful, and unlikely to be luck.
  bool is_clear() const { return is_useful() && share > standard_error; }
  bool is_clear_loss() const { return share < -2 * standard_error; }

  double share;
  double standard_error;
};

// The share of the known hours that the probabilities get wrong.
double ErrorOf(const Block& probabilities, const Block& weeks);

// Whether a region's listings show that its error is near the model's `usual_error` or, if they are
// many, near the error that the probabilities themselves lead one to expect.
bool ProvesReliable(const Block& probabilities, const Block& weeks, double usual_error);

}  // namespace maitre
