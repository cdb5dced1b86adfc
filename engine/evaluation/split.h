#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"

namespace maitre {

// The part of the data that an item falls in. It follows from the item's key alone, so it stays the
// same as a dataset grows, and any other program can make the same split.
enum class Part { kTraining, kValidation, kTest };

// The purposes that Draw serves. Each reads its own eight hex digits of the key's SHA-256.
enum class Lot { kTest, kValidation, kFold, kTuningFold, kSample };

uint32_t Draw(absl::string_view key, Lot lot);

// kTest if the first eight hex digits of the key's SHA-256 are 0 modulo `one_in`; otherwise
// kValidation if the next eight are.
Part PartOf(absl::string_view key, uint32_t one_in);

}  // namespace maitre
