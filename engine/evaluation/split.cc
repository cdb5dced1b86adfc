#include "engine/evaluation/split.h"

#include "engine/records/sha256.h"

namespace maitre {

uint32_t Draw(absl::string_view key, Lot lot) {
  const Sha256::Digest digest = Sha256::Of(key);
  uint32_t number = 0;
  for (size_t at = 0; at < 4; ++at)
    number = number << 8 | digest[4 * static_cast<size_t>(lot) + at];
  return number;
}

Part PartOf(absl::string_view key, uint32_t one_in) {
  if (Draw(key, Lot::kTest) % one_in == 0) return Part::kTest;
  return Draw(key, Lot::kValidation) % one_in == 0 ? Part::kValidation : Part::kTraining;
}

}  // namespace maitre
