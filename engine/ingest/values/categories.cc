#include "engine/ingest/values/categories.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace maitre {
namespace {

constexpr absl::string_view kNamesWithCommas[] = {
    "Beer, Wine & Spirits",
    "Books, Mags, Music & Video",
    "Used, Vintage & Consignment",
    "Wills, Trusts, & Probates",
};

// The length of the name with commas that `text` starts with, or 0. No separator lies within it.
size_t ProtectedLength(absl::string_view text) {
  for (const absl::string_view name : kNamesWithCommas) {
    if (absl::StartsWithIgnoreCase(text, name)) return name.size();
  }
  return 0;
}

}  // namespace

std::vector<std::string> SplitCategories(absl::string_view text) {
  const char separator = absl::StrContains(text, ';') ? ';' : ',';
  std::vector<std::string> names;
  while (!text.empty()) {
    text = absl::StripLeadingAsciiWhitespace(text);
    const size_t end = std::min(text.find(separator, ProtectedLength(text)), text.size());
    const absl::string_view name = absl::StripTrailingAsciiWhitespace(text.substr(0, end));
    if (!name.empty()) names.emplace_back(name);
    text = absl::ClippedSubstr(text, end + 1);
  }
  return names;
}

void RemoveRepeatedCategories(v1::Business& business) {
  absl::flat_hash_set<std::string> seen;
  google::protobuf::RepeatedPtrField<std::string> kept;
  for (std::string& name : *business.mutable_categories()) {
    if (seen.insert(absl::AsciiStrToLower(name)).second) kept.Add(std::move(name));
  }
  business.mutable_categories()->Swap(&kept);
}

}  // namespace maitre
