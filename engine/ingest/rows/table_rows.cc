#include "engine/ingest/rows/table_rows.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "api/cell_guard.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/decoded_text.h"
#include "engine/ingest/files/sheet_text.h"
#include "engine/ingest/formats/list_cells.h"

namespace maitre {
namespace {

// pandas writes 12 as 12.0 in a column that has gaps.
void DropPointZero(std::string& cell) {
  const absl::string_view text = absl::StripAsciiWhitespace(cell);
  const size_t point = text.find_first_not_of("0123456789", absl::StartsWith(text, "-") ? 1 : 0);
  if (point > 0 && point != absl::string_view::npos && text.substr(point) == ".0") {
    cell = std::string(text.substr(0, point));
  }
}

}  // namespace

TableRows::Content TableRows::ContentOf(Field field) {
  using enum Field;
  switch (field) {
    case kText:
    case kReviews:
      return Content::kProse;
    case kCategories:
      return Content::kList;
    case kPostalCode:
    case kPhone:
    case kPrice:
    case kOpens:
    case kCloses:
      return Content::kNumericCode;
    case kBusinessId:
    case kReviewId:
    case kUserId:
    case kEventId:
    case kAnonymousId:
      return Content::kId;
    default:
      return Content::kWords;
  }
}

TableRows::TableRows(Shape shape, RecordReader& records)
    : shape_(std::move(shape)),
      records_(records),
      contents_(shape_.columns.size(), Content::kUnread),
      values_(shape_.columns.size()) {
  const Layout& layout = *shape_.mapping->layout;
  const auto has_column = [&](const std::string& name) {
    return shape_.columns.Find(name).has_value();
  };
  packs_tags_ =
      !layout.is_usual() && has_column("type") && std::ranges::any_of(layout.within, has_column);
  for (const Mapping::Spare& spare : shape_.mapping->spares) {
    if (spare.is_attribute) contents_[spare.column] = Content::kAttribute;
  }
  for (const Binding& binding : shape_.mapping->bindings) {
    for (const BoundPath& path : binding.paths) {
      const Content content = path.certain() ? ContentOf(binding.field) : Content::kProse;
      for (const int column : path.columns())
        contents_[column] = std::max(contents_[column], content);
    }
  }
  for (int column = 0; column < shape_.columns.size(); ++column) {
    values_[column].name = shape_.columns.name(column);
    cells_.push_back(&values_[column]);
  }
}

absl::Status TableRows::Clean(Content content, std::string& text, const Position& position) {
  if (content == Content::kUnread) return absl::OkStatus();
  // An attribute that is not UTF-8 is left unread.
  if (content != Content::kAttribute && !IsUtf8(text)) {
    absl::Status cause = WhyUnreadable(text);
    if (content == Content::kId) return cause;  // Mending would make different ids the same.
    if (cause == NotUtf8()) {
      RETURN_IF_ERROR(records_.MendText(text, position));
    } else {
      RETURN_IF_ERROR(records_.FieldOutcome(cause, position));
      text.clear();
    }
  }
  ReplaceNuls(text);
  if (content == Content::kProse) return absl::OkStatus();
  if (content != Content::kAttribute && IsNullMarker(absl::StripAsciiWhitespace(text)))
    text.clear();
  RemoveLeadingGuard(text);
  // In a list such as ['a','-b'], the apostrophe is a quotation mark.
  if (content != Content::kList && !LooksPacked(text)) RemoveInnerGuards(text);
  if (content >= Content::kNumericCode || content == Content::kAttribute) DropPointZero(text);
  return absl::OkStatus();
}

absl::Status TableRows::AddAsObject(absl::Span<std::string> cells, const Position& position) {
  Node record = {.type = Node::Type::kObject};
  for (int column = 0; column < shape_.columns.size(); ++column) {
    std::string& text = cells[column];
    const absl::Status cleaned =
        Clean(LooksPacked(text) ? Content::kProse : Content::kNumericCode, text, position);
    if (!cleaned.ok()) return records_.RecordOutcome(cleaned, position);
    if (text.empty() || shape_.columns.folded_name(column).empty()) continue;
    Node& member = record.parts.emplace_back(Unpack(text, parser_).value_or(Node{.text = text}));
    member.name = shape_.columns.name(column);
  }
  return records_.Add(record, position);
}

absl::Status TableRows::Add(absl::Span<std::string> cells, const Position& position) {
  if (packs_tags_) return AddAsObject(cells, position);
  for (size_t column = 0; column < values_.size(); ++column) {
    values_[column].text.swap(cells[column]);
    const absl::Status cleaned = Clean(contents_[column], values_[column].text, position);
    if (!cleaned.ok()) return records_.RecordOutcome(cleaned, position);
  }
  return records_.AddRow(shape_, cells_, position);
}

}  // namespace maitre
