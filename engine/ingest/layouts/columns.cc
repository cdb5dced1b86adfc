#include "engine/ingest/layouts/columns.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/ingest/formats/node.h"

namespace maitre {

Columns::Columns(std::vector<std::string> names) : names_(std::move(names)) {
  first_.reserve(names_.size());
  for (int column = 0; column < size(); ++column) {
    const absl::string_view whole = names_[column];
    const auto [first, added] =
        first_.try_emplace(folded_names_.emplace_back(FoldName(whole)), column);
    if (!added) twins_.try_emplace(first->second, column);
    if (const size_t end = whole.find_first_of(kKeySeparators); end != absl::string_view::npos) {
      flattened_[FoldName(whole.substr(0, end))].push_back(column);
    }
  }
}

std::optional<int> Columns::Find(absl::string_view folded_name,
                                 absl::Span<const std::string> within) const {
  auto found = first_.find(folded_name);
  for (const std::string& outer : within) {
    if (found == first_.end()) found = first_.find(absl::StrCat(outer, folded_name));
  }
  return found == first_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int> Columns::TwinOf(int column) const {
  const auto found = twins_.find(column);
  return found == twins_.end() ? std::nullopt : std::optional(found->second);
}

absl::Span<const int> Columns::FlattenedFrom(absl::string_view folded_name) const {
  const auto found = flattened_.find(folded_name);
  if (found == flattened_.end()) return {};
  return found->second;
}

}  // namespace maitre
