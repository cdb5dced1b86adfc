#include "engine/ingest/layouts/path.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/formats/list_cells.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

using Steps = absl::Span<const Path::Step>;
using TextPair = std::pair<absl::string_view, absl::string_view>;

bool IsIndex(absl::string_view key) {
  return !key.empty() && std::ranges::all_of(key, absl::ascii_isdigit);
}

absl::StatusOr<std::vector<Path::Step>> ParseSteps(absl::string_view written) {
  std::vector<Path::Step> steps;
  for (const absl::string_view key : absl::StrSplit(written, '.')) {
    auto [name, picked] = TextPair(absl::StrSplit(key, absl::MaxSplits('[', 1)));
    steps.push_back({FoldName(name)});
    if (steps.back().name.empty()) return BadInput("it lacks a name");
    if (name.size() == key.size()) continue;
    if (!absl::ConsumeSuffix(&picked, "]")) return BadInput("a \"[\" is never closed");
    steps.push_back({FoldName(picked), /*picks=*/true});
  }
  if (steps.size() > kMaxJsonDepth) return BadInput("it has more than ", kMaxJsonDepth, " steps");
  return steps;
}

// Whether an item has this value in a member, or in a member's list.
bool HasValue(const Node& item, absl::string_view folded) {
  const auto is_it = [&](const Node& value) { return FoldName(value.text) == folded; };
  return std::ranges::any_of(item.parts, [&](const Node& member) {
    return is_it(member) || (member.is_list() && std::ranges::any_of(member.parts, is_it));
  });
}

const Node* Walk(const Node& from, Steps steps, NodeArena& arena) {
  if (steps.empty()) return &from;
  const Node& value = arena.Unpacked(from);
  const Path::Step& step = steps.front();
  const Node* next = nullptr;
  if (!value.is_list()) {
    next = step.picks ? nullptr : MemberOf(value, step.name);
  } else if (step.picks) {
    const auto found = std::ranges::find_if(
        value.parts, [&](const Node& item) { return HasValue(item, step.name); });
    next = found == value.parts.end() ? nullptr : &*found;
  } else if (size_t index = 0; absl::SimpleAtoi(step.name, &index)) {
    next = index < value.parts.size() ? &value.parts[index] : nullptr;
  } else {
    Node all{.type = Node::Type::kList};
    for (const Node& item : value.parts) {
      if (const Node* found = Walk(item, steps, arena)) all.parts.push_back(*found);
    }
    return all.parts.empty() && !value.parts.empty() ? nullptr : &arena.Add(std::move(all));
  }
  return next == nullptr ? nullptr : Walk(*next, steps.subspan(1), arena);
}

// The part of a list or object with this key or index, which is added if it is new.
Node& PartAt(Node& whole, const std::string& key) {
  whole.type = IsIndex(key) ? Node::Type::kList : Node::Type::kObject;
  // The columns of one part are usually next to each other.
  const auto found = std::find_if(whole.parts.rbegin(), whole.parts.rend(),
                                  [&](const Node& part) { return part.name == key; });
  return found != whole.parts.rend() ? *found : whole.parts.emplace_back(Node{.name = key});
}

}  // namespace

absl::StatusOr<Path> Path::Parse(absl::string_view written) {
  if (absl::ConsumePrefix(&written, "=")) {
    if (written.empty()) return BadInput("it lacks a text");
    return Path{.parts = {{std::string(written)}}};
  }
  auto [rest, expression] = TextPair(absl::StrSplit(written, absl::MaxSplits(" ~ ", 1)));
  Path path;
  if (!expression.empty()) {
    path.pattern = std::make_shared<const RE2>(std::string(expression), RE2::Quiet);
    if (path.pattern->NumberOfCapturingGroups() < 1) {
      return BadInput("it needs a valid regular expression, with a group in parentheses");
    }
  }
  if (rest.find('{') == absl::string_view::npos) {
    ASSIGN_OR_RETURN(path.parts.emplace_back().steps, ParseSteps(rest));
    return path;
  }
  while (!rest.empty()) {
    const size_t open = rest.find('{');
    Part& part = path.parts.emplace_back(Part{std::string(rest.substr(0, open))});
    if (open == absl::string_view::npos) break;
    const size_t close = rest.find('}', open);
    if (close == absl::string_view::npos) return BadInput("a \"{\" is never closed");
    ASSIGN_OR_RETURN(part.steps, ParseSteps(rest.substr(open + 1, close - open - 1)));
    rest.remove_prefix(close + 1);
  }
  return path;
}

Path Path::ToColumn(absl::string_view name) { return {.parts = {{.steps = {{FoldName(name)}}}}}; }

void NodeArena::Clear() {
  values_.clear();
  last_unpacked_ = {};
}

const Node& NodeArena::Unpacked(const Node& value) {
  if (!LooksPacked(value.text)) return value;
  if (last_unpacked_.first != &value) {
    std::optional<Node> unpacked = Unpack(value.text, parser_);
    last_unpacked_ = {&value, unpacked ? &Add(*std::move(unpacked)) : &value};
  }
  return *last_unpacked_.second;
}

std::optional<BoundPath> BoundPath::Bind(const Path& path, const Columns& columns,
                                         absl::Span<const std::string> within, bool gather) {
  BoundPath bound;
  bound.path_ = &path;
  for (const Path::Part& part : path.parts) {
    std::optional<Start> start = part.steps.empty() ? Start()
                                 : gather           ? FindFlattened(part.steps, columns)
                                                    : FindColumn(part.steps, columns, within);
    if (!start) return std::nullopt;
    bound.columns_.insert(bound.columns_.end(), start->columns.begin(), start->columns.end());
    bound.starts_.push_back(*std::move(start));
  }
  return bound;
}

// The column that is named by the most steps.
std::optional<BoundPath::Start> BoundPath::FindColumn(Steps steps, const Columns& columns,
                                                      absl::Span<const std::string> within) {
  std::optional<Start> start;
  std::string name;
  for (size_t i = 0; i < steps.size() && !steps[i].picks; ++i) {
    name += steps[i].name;
    if (const std::optional<int> column = columns.Find(name, within)) {
      start = Start{.columns = {*column}, .steps = steps.subspan(i + 1)};
    }
  }
  return start;
}

// The columns whose keys, apart from indexes, begin with the steps before any that picks.
std::optional<BoundPath::Start> BoundPath::FindFlattened(Steps steps, const Columns& columns) {
  Start start{.steps = steps.subspan(1)};
  for (const int column : columns.FlattenedFrom(steps.front().name)) {
    std::vector<std::string> keys = absl::StrSplit(
        columns.name(column), absl::MaxSplits(absl::ByAnyChar(kKeySeparators), kMaxJsonDepth));
    start.name = keys.front();
    keys.erase(keys.begin());
    Steps unmatched = start.steps;
    for (const std::string& key : keys) {
      if (unmatched.empty() || unmatched.front().picks) break;
      if (FoldName(key) == unmatched.front().name) {
        unmatched.remove_prefix(1);
      } else if (!IsIndex(key)) {
        break;
      }
    }
    if (!unmatched.empty() && !unmatched.front().picks) continue;
    start.columns.push_back(column);
    start.keys.push_back(std::move(keys));
  }
  return start.columns.empty() ? std::nullopt : std::optional(std::move(start));
}

bool BoundPath::certain() const {
  return path_->pattern == nullptr && !columns_.empty() &&
         std::ranges::all_of(starts_, [](const Start& start) { return start.steps.empty(); });
}

absl::string_view BoundPath::first_key() const {
  const Start& start = starts_.front();
  if (start.steps.empty() || !start.keys.empty()) return "";
  return start.steps.front().name;
}

const Node* BoundPath::Follow(const Start& start, absl::Span<const Node* const> record,
                              NodeArena& arena) {
  if (start.keys.empty()) return Walk(*record[start.columns.front()], start.steps, arena);
  Node& whole = arena.Add({.name = start.name});
  for (size_t i = 0; i < start.columns.size(); ++i) {
    const Node& cell = *record[start.columns[i]];
    if (cell.is_text() && IsNullMarker(cell.text)) continue;
    Node* part = &whole;
    for (const std::string& key : start.keys[i]) part = &PartAt(*part, key);
    // A review may begin with a bracket too.
    const Node& value = FoldName(part->name) == "text" ? cell : arena.Unpacked(cell);
    *part = {value.type, part->name, value.text, value.parts};
  }
  return Walk(whole, start.steps, arena);
}

const Node* BoundPath::Join(absl::Span<const Node* const> record, NodeArena& arena) const {
  Node joined;
  bool has_value = columns_.empty();
  for (size_t i = 0; i < starts_.size(); ++i) {
    joined.text += path_->parts[i].text;
    if (starts_[i].columns.empty()) continue;
    const Node* value = Follow(starts_[i], record, arena);
    if (value == nullptr || !value->is_text()) return nullptr;
    if (IsNullMarker(value->text)) continue;
    has_value = true;
    joined.text += value->text;
    if (joined.text.size() > kMaxRecordBytes) return nullptr;
  }
  return &arena.Add(has_value ? std::move(joined) : Node());
}

const Node* BoundPath::Find(absl::Span<const Node* const> record, NodeArena& arena) const {
  const bool joins = starts_.size() > 1 || !path_->parts.front().text.empty();
  const Node* value = joins ? Join(record, arena) : Follow(starts_.front(), record, arena);
  if (value == nullptr || path_->pattern == nullptr) return value;
  Node group;
  if (!RE2::PartialMatch(value->text, *path_->pattern, &group.text)) return nullptr;
  return IsUtf8(group.text) ? &arena.Add(std::move(group)) : nullptr;
}

}  // namespace maitre
