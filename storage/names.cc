#include "storage/names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "api/quoted.h"

namespace maitre::storage {
namespace {

constexpr size_t kLongestName = 63;

bool IsNameCharacter(char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.'; }

}  // namespace

absl::Status CheckName(absl::string_view kind, absl::string_view name) {
  if (name.empty()) return absl::InvalidArgumentError(absl::StrCat("name a ", kind));
  if (name.size() <= kLongestName && absl::ascii_isalnum(name.front()) &&
      std::ranges::all_of(name, IsNameCharacter)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      Quoted(name, kLongestName + 1), " cannot name a ", kind, "; use up to ", kLongestName,
      R"( letters, digits, "-", "_" and ".", starting with a letter or digit)"));
}

}  // namespace maitre::storage
