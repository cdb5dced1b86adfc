#include "engine/ingest/rows/record_reader.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/decoded_text.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

using enum Field;

bool IsPassedOver(const Mapping& mapping) { return !mapping.layout->spec.pass_over_as().empty(); }

// An object with no id is still a record if it is clearly a review or a source's, and then it is
// bad.
bool IsRecord(const Shape& shape, absl::Span<const Node* const> cells) {
  if (!shape.mapping.ok()) return true;
  const Mapping& mapping = *shape.mapping;
  // A wrapper may call its records "content" or "body", as a review may call its text.
  const auto shows_record = [&](const Binding& each) {
    const std::optional<int> column = each.column();
    if (each.field == kText || each.field == kStars) return column && cells[*column]->is_text();
    // It may also have an id of its own, and a constant id fits any object.
    const bool has_kind = mapping.kind.business || mapping.kind.review;
    return each.field == kBusinessId && !each.paths.front().columns().empty() &&
           (each.sure || has_kind);
  };
  return mapping.fields.HasAny({kUserId, kAddress, kCategories, kHours}) || mapping.kind.event ||
         !mapping.layout->is_usual() || std::ranges::any_of(mapping.bindings, shows_record);
}

// Whether an object is what a search gives when it finds nothing: {} or {"results": []}.
bool IsEmptyAnswer(const Node& object) {
  const auto is_empty_list = [](const Node& each) { return each.is_list() && each.empty(); };
  const auto is_named = [](const Node& each) {
    return MemberOf(each, "name") != nullptr || MemberOf(each, "businessid") != nullptr;
  };
  return object.empty() || (std::ranges::any_of(object.parts, is_empty_list) && !is_named(object) &&
                            std::ranges::none_of(object.parts, is_named));
}

// Yelp's tips have the columns that reviews with likes have, but the text before the business.
bool MayBeReviewsWithLikes(const Shape& shape) {
  const Columns& columns = shape.columns;
  return shape.mapping->layout->spec.pass_over_as() == "tip" && columns.Find("likes") &&
         !columns.Find("complimentcount") && !columns.Find("type") && !columns.Find("") &&
         columns.Find("businessid") < columns.Find("text");
}

}  // namespace

RecordReader::RecordReader(const std::string& file, const v1::ImportDatasetRequest::Start& options,
                           Layouts& layouts, Intake& intake, ImportReport& report)
    : file_(file),
      layouts_(layouts),
      intake_(intake),
      report_(report),
      rows_(file, options, intake, report),
      shapes_(layouts, [&layouts](const Columns& columns) { return layouts.Map(columns); }) {}

absl::Status RecordReader::Add(const Node& record, const Position& position) {
  if (!record.is_object()) return RecordOutcome(BadInput("it is not a JSON object"), position);
  std::shared_ptr<Shape> shape = shapes_.Of(record, cells_);
  if (!IsRecord(*shape, cells_)) {
    if (HoldsRecords(record, 0) || IsEmptyAnswer(record)) return AddWrapped(record, position);
    shape = shapes_.Of(record, cells_);
  }
  if (!shape->mapping.ok()) return At(position.ToString(), shape->mapping.status());
  ASSIGN_OR_RETURN(const bool added, Read(*shape, cells_, position));
  if (!added || shape->mapping->layout->is_usual()) return absl::OkStatus();
  const bool unplaced = shape->mapping->kind.business && !row_.HasAny({kLatitude, kGeometry});
  return outlines_.Add(record, unplaced ? row_.Word(kBusinessId).value_or("") : "");
}

bool RecordReader::IsWrapper(const Node& object) {
  if (!object.is_object()) return false;
  const std::shared_ptr<Shape> shape = shapes_.Of(object, cells_);
  return !IsRecord(*shape, cells_);
}

bool RecordReader::HoldsRecords(const Node& value, int depth) {
  if (value.is_list()) return !value.parts.empty() && HoldsRecords(value.parts.front(), depth);
  if (!IsWrapper(value)) return value.is_object();
  const auto holds = [&](const Node& member) { return HoldsRecords(member, depth + 1); };
  return depth < kMaxWrapperDepth && std::ranges::any_of(value.parts, holds);
}

absl::Status RecordReader::AddWrapped(const Node& wrapper, const Position& position, int depth) {
  for (const Node& member : wrapper.parts) {
    // Overpass and Google report a failure beside whatever they found before it.
    if ((member.name == "remark" && absl::StrContains(member.text, "error")) ||
        (member.name == "error_message" && !member.text.empty())) {
      constexpr size_t kMostShown = 200;
      RETURN_IF_ERROR(RecordOutcome(BadInput("the source failed to give all its records, and says ",
                                             Quoted(member.text, kMostShown)),
                                    position));
    } else if (HoldsRecords(member, depth + 1)) {
      RETURN_IF_ERROR(AddAll(member, position, depth + 1));
    } else if (!member.empty() && member.text != "FeatureCollection") {
      LeaveUnread(member.name);
    }
  }
  return absl::OkStatus();
}

absl::Status RecordReader::AddAll(const Node& value, const Position& position, int depth) {
  if (!value.is_list())
    return IsWrapper(value) ? AddWrapped(value, position, depth) : Add(value, position);
  for (size_t i = 0; i < value.parts.size(); ++i) {
    const Node& item = value.parts[i];
    const Position inner = position.Within(value.name, i);
    RETURN_IF_ERROR(item.is_list() ? AddAll(item, inner, depth) : Add(item, inner));
  }
  return absl::OkStatus();
}

absl::StatusOr<Shape> RecordReader::ReadHeader(std::vector<std::string> names,
                                               const Position& position) {
  Shape shape = {Columns(std::move(names)), Mapping()};
  const Columns& columns = shape.columns;
  shape.mapping = layouts_.Map(columns);
  if (columns.Find("verdict") && !columns.Find("reviewid") && !columns.Find("userid") &&
      !columns.Find("stars") && !columns.Find("unknowndays")) {
    shape.mapping = BadInput("this is the sheet of an audit, as it has a verdict column; record ",
                             "its verdicts with `maitre audit import`");
  } else if (shape.mapping.ok() && MayBeReviewsWithLikes(shape)) {
    shape.mapping =
        BadInput("these may be reviews or Yelp's tips, which have the same columns; ",
                 "for reviews rename the likes column, and for tips leave the file out");
  }
  RETURN_IF_ERROR(At(position.ToString(), shape.mapping.status()));
  layouts_.NoteUse(*shape.mapping, columns);  // Even if no row follows.
  return shape;
}

absl::Status RecordReader::AddRow(Shape& shape, absl::Span<const Node* const> cells,
                                  const Position& position) {
  return Read(shape, cells, position).status();
}

absl::StatusOr<bool> RecordReader::Read(Shape& shape, absl::Span<const Node* const> cells,
                                        const Position& position) {
  const Mapping& mapping = *shape.mapping;
  if (IsPassedOver(mapping)) {
    rows_.PassOver(mapping.layout->spec.pass_over_as());
    return true;
  }
  row_.Fill(mapping, cells);
  ASSIGN_OR_RETURN(const bool added, rows_.Add(row_, cells, position, newly_unread_));
  Note(shape, row_, cells, "");
  if (added && row_.Has(kReviews)) RETURN_IF_ERROR(AddReviews(position));
  return added;
}

absl::Status RecordReader::AddReviews(const Position& position) {
  const std::string& name = row_[kReviews].name;
  const absl::StatusOr<const Node*> reviews = row_.Parts(kReviews);
  if (!reviews.ok() && absl::StartsWith(row_[kReviews].text, "[{")) {
    return FoundAt(position.ToString(), rows_.FieldOutcome(reviews.status(), position));
  }
  const Node& all = *reviews.value_or(&row_[kReviews]);
  const absl::Span<const Node> list = all.is_object() ? absl::Span<const Node>(&all, 1) : all.parts;
  const Layout* layout = row_.mapping().layout;
  std::unique_ptr<RecordShapes>& shapes = review_shapes_[layout];
  if (shapes == nullptr) {
    shapes = std::make_unique<RecordShapes>(layouts_, [this, layout](const Columns& columns) {
      return layouts_.MapReview(*layout, columns);
    });
  }
  // The name may as well be that of a count, or of a list of ids.
  if (!IsNullMarker(all.text)) LeaveUnread(name);
  std::vector<const Node*> cells;
  for (size_t i = 0; i < list.size(); ++i) {
    const Position inner = position.Within(name, i);
    const std::shared_ptr<Shape> shape = shapes->Of(list[i], cells);
    RETURN_IF_ERROR(At(inner.ToString(), shape->mapping.status()));
    if (layout->is_usual() && !shape->mapping->fields.HasAny({kText, kStars, kLiked})) {
      LeaveUnread(name);
      continue;
    }
    review_row_.Fill(*shape->mapping, cells);
    review_row_.Set(kBusinessId, row_[kBusinessId]);
    RETURN_IF_ERROR(rows_.Add(review_row_, cells, inner, newly_unread_).status());
    Note(*shape, review_row_, cells, name + ".");
  }
  return absl::OkStatus();
}

void RecordReader::Note(Shape& shape, const Row& row, absl::Span<const Node* const> cells,
                        absl::string_view prefix) {
  const Mapping& mapping = *shape.mapping;
  if (!std::exchange(shape.noted, true)) {
    layouts_.NoteUse(mapping, shape.columns);
    if (!mapping.layout->is_usual()) report_.NameLayout(mapping.layout->spec.name());
    shape.reported.resize(mapping.spares.size());
  }
  for (size_t i = 0; i < mapping.spares.size(); ++i) {
    const Mapping::Spare& spare = mapping.spares[i];
    if (shape.reported[i]) continue;
    if (!row.Reads(spare.column)) {
      if (!spare.is_attribute) LeaveUnread(absl::StrCat(prefix, spare.name));
      shape.reported[i] = true;
    } else if (const Node& cell = *cells[spare.column]; !spare.keys.empty() && !cell.empty()) {
      // Its first value shows the members that no path reads.
      for (const Node& member : row.Unpacked(cell).parts) {
        if (member.name.empty() || std::ranges::count(spare.keys, FoldName(member.name)) > 0)
          continue;
        LeaveUnread(absl::StrCat(prefix, spare.name, ".", member.name));
      }
      shape.reported[i] = true;
    }
  }
  for (std::string& name : newly_unread_) LeaveUnread(std::move(name));
  newly_unread_.clear();
}

void RecordReader::LeaveUnread(std::string name) {
  name.resize(std::min(name.size(), kMaxAttributeNameBytes));
  if (!name.empty() && unread_.size() < kMaxColumns && is_unread_.insert(name).second) {
    unread_.push_back(std::move(name));
  }
}

absl::Status RecordReader::MendText(std::string& text, const Position& position) {
  if (IsUtf8(text)) return absl::OkStatus();
  if (!report_.skips_bad_rows()) return NotUtf8();
  const icu::UnicodeString mended = icu::UnicodeString::fromUTF8(text);
  text.clear();
  mended.toUTF8String(text);
  return rows_.FieldOutcome(BadInput("bytes that are not UTF-8 became \uFFFD; if there are many, ",
                                     "name the file's encoding with --encoding"),
                            position);
}

absl::Status RecordReader::Finish() {
  RETURN_IF_ERROR(rows_.Finish());
  report_.LeaveUnread(file_, unread_);
  return outlines_.Finish(intake_);
}

}  // namespace maitre
