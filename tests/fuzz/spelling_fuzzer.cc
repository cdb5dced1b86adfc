#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/pipeline/spelling.h"
#include "tests/fuzz/fuzz.h"

namespace maitre {

void Fuzz(absl::string_view input) {
  ParseSpelling(input).IgnoreError();

  if (!std::ranges::all_of(input, absl::ascii_isprint)) return;
  const auto parts = ParseSpelling(absl::StrCat("step(value=", SpellValue(input), ")"));
  Require(parts.ok() && parts->branches(0).steps(0).parameters().at("value") == input,
          "any value can be spelled");
}

}  // namespace maitre
