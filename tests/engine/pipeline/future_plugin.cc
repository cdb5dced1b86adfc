// A plugin for an ABI that does not exist yet.
#include "maitre/abi.h"

const MaitrePlugin* maitre_plugin() {
  static const MaitrePlugin plugin = {.abi_version = 99};
  return &plugin;
}
