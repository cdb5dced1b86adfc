// The forms of the dense product, one for each vector width.
#pragma once

#include <vector>

#include "plugins/algebra/dense.h"

namespace maitre::plugins {

using DenseProduct = void (*)(ConstGrid left, ConstGrid right, Grid out, float scale);

// Those that this CPU can run, from the narrowest. AddProduct uses the last.
std::vector<DenseProduct> SupportedProducts();

}  // namespace maitre::plugins
