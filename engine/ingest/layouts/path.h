// The way to a value in a record. layout.proto describes how a path is written.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/formats/node.h"
#include "engine/ingest/layouts/columns.h"

namespace re2 {
class RE2;
}

namespace maitre {

struct Path {
  struct Step {
    std::string name;    // Folded.
    bool picks = false;  // It picks the item of a list that has this value.
  };
  // Some text, then a value. Only a path with braces has several parts, or any text.
  struct Part {
    std::string text;
    std::vector<Step> steps;  // None in text that ends the path.
  };

  static absl::StatusOr<Path> Parse(absl::string_view written);
  // The path to the column with this name, whatever characters that has.
  static Path ToColumn(absl::string_view name);

  std::vector<Part> parts;
  std::shared_ptr<const re2::RE2> pattern;
};

// Holds the values that paths make while one record is read.
class NodeArena {
 public:
  void Clear();
  Node& Add(Node value) { return values_.emplace_back(std::move(value)); }
  // The list or object that a text holds, or else the value itself.
  const Node& Unpacked(const Node& value);

 private:
  JsonParser parser_;
  std::deque<Node> values_;
  std::pair<const Node*, const Node*> last_unpacked_;  // Several paths often go into one cell.
};

// A path, with the columns at which it starts in records that all have the same ones.
class BoundPath {
 public:
  // Returns nullopt if there are no such columns. With `gather`, a list or object is put together
  // again from the columns that it was flattened into. `path` must outlive the result.
  static std::optional<BoundPath> Bind(const Path& path, const Columns& columns,
                                       absl::Span<const std::string> within, bool gather);

  // Whether every record has the path, because it is one or more whole columns.
  bool certain() const;
  const std::vector<int>& columns() const { return columns_; }
  // The folded key that it reads from its column's object. Empty if it reads all of that.
  absl::string_view first_key() const;

  // The value in a record, which is given as the value of each column, or null if it has none.
  const Node* Find(absl::Span<const Node* const> record, NodeArena& arena) const;

 private:
  // Where one of the path's parts starts.
  struct Start {
    std::vector<int> columns;
    // If the columns are gathered, the first key in their names, and the later keys of each.
    std::string name;
    std::vector<std::vector<std::string>> keys;
    absl::Span<const Path::Step> steps;  // Those that remain.
  };

  static std::optional<Start> FindColumn(absl::Span<const Path::Step> steps, const Columns& columns,
                                         absl::Span<const std::string> within);
  static std::optional<Start> FindFlattened(absl::Span<const Path::Step> steps,
                                            const Columns& columns);
  static const Node* Follow(const Start& start, absl::Span<const Node* const> record,
                            NodeArena& arena);
  const Node* Join(absl::Span<const Node* const> record, NodeArena& arena) const;

  const Path* path_ = nullptr;
  std::vector<Start> starts_;
  std::vector<int> columns_;
};

}  // namespace maitre
