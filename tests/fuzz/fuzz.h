// Each fuzzer defines Fuzz. scripts/fuzz.sh builds and runs them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/string_view.h"

namespace maitre {

void Fuzz(absl::string_view input);

// Stops the run, so that libFuzzer saves the input.
inline void Require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "Does not hold: %s\n", property);
  std::abort();
}

}  // namespace maitre

// NOLINTNEXTLINE(misc-definitions-in-headers): each program includes this once.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  maitre::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
