#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "engine/ingest/rows/record_reader.h"

namespace maitre {

// Undoes what spreadsheets and data frames do to cells, and adds each row of a table as a record.
class TableRows {
 public:
  // `shape` is that of the header. `records` must outlive this.
  TableRows(Shape shape, RecordReader& records);

  // There is at least a cell for each column. They are left in any state.
  absl::Status Add(absl::Span<std::string> cells, const Position& position);

 private:
  // What a column holds. One that serves two fields is treated as the later of these.
  enum class Content { kUnread, kAttribute, kProse, kWords, kList, kNumericCode, kId };

  static Content ContentOf(Field field);
  absl::Status Clean(Content content, std::string& text, const Position& position);
  absl::Status AddAsObject(absl::Span<std::string> cells, const Position& position);

  Shape shape_;
  RecordReader& records_;
  // Whether one cell holds most of a record's fields, as the tags of a map's feature may.
  bool packs_tags_ = false;
  JsonParser parser_;
  std::vector<Content> contents_;
  std::vector<Node> values_;
  std::vector<const Node*> cells_;  // Point to `values_`.
};

}  // namespace maitre
