// A plugin that ends the process that loads it.
#include <cstdlib>

#include "maitre/abi.h"

const MaitrePlugin* maitre_plugin() { std::abort(); }
