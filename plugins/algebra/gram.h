#pragma once

#include "maitre/call.h"
#include "plugins/algebra/matrix.h"
#include "plugins/algebra/products.h"

namespace maitre::plugins {

// A Gram matrix is computed in square tiles of this size.
inline constexpr size_t kTile = 64;

// Whether a block is a plain matrix that BLAS multiplies faster than a loop over its entries would.
bool IsWideAndDense(const MaitreBlock& block);

// The inner products of the rows of some blocks. Only the tiles on and below the diagonal are set.
// The others are left untouched, so most of them take no physical memory.
Matrix LowerGram(const sdk::Call& call, Blocks blocks);

}  // namespace maitre::plugins
