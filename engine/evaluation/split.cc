#include "engine/evaluation/split.h"

#include "engine/records/sha256.h"

namespace maitre {

Part PartOf(absl::string_view key, uint32_t one_in) {
  const Sha256::Digest digest = Sha256::Of(key);
  const auto chosen = [&](size_t first) {
    uint32_t number = 0;
    for (size_t at = first; at < first + 4; ++at) number = number << 8 | digest[at];
    return number % one_in == 0;
  };
  return chosen(0) ? Part::kTest : chosen(4) ? Part::kValidation : Part::kTraining;
}

}  // namespace maitre
