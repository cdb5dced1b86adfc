#include "engine/ingest/rows/record_shapes.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"

namespace maitre {

void RecordShapes::ListMembers(const Node& object, const std::string& prefix,
                               std::vector<const Node*>& cells) {
  for (const Node& member : object.parts) {
    if (member.is_object() && !member.parts.empty() &&
        member.name.size() < kMaxAttributeNameBytes &&
        layouts_.Flattens(FoldName(prefix + member.name))) {
      ListMembers(member, absl::StrCat(prefix, member.name, "."), cells);
      continue;
    }
    names_.append(prefix).append(member.name).push_back('\0');
    cells.push_back(&member);
  }
}

std::shared_ptr<Shape> RecordShapes::Of(const Node& record, std::vector<const Node*>& cells) {
  names_.clear();
  cells.clear();
  ListMembers(record, "", cells);
  if (last_ != nullptr && names_ == last_names_) return last_;
  if (cells.size() > kMaxColumns) {
    return std::make_shared<Shape>(Shape{
        Columns({}), BadInput("the record has more than the limit of ", kMaxColumns, " keys")});
  }

  // On a map, few records have the same keys.
  constexpr size_t kMostSeenBytes = 256 << 10;
  if (seen_bytes_ > kMostSeenBytes) {
    seen_.clear();
    seen_bytes_ = 0;
  }
  std::shared_ptr<Shape>& shape = seen_[names_];
  if (shape == nullptr) {
    std::vector<std::string> names = absl::StrSplit(names_, '\0');
    names.pop_back();
    Columns columns(std::move(names));
    absl::StatusOr<Mapping> mapping = map_(columns);
    shape = std::make_shared<Shape>(Shape{std::move(columns), std::move(mapping)});
    seen_bytes_ += names_.size();
  }
  last_names_ = names_;
  return last_ = shape;
}

}  // namespace maitre
