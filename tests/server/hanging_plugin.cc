// A plugin that never finishes loading.
#include <unistd.h>

#include "maitre/abi.h"

const MaitrePlugin* maitre_plugin() {
  for (;;) pause();
}
