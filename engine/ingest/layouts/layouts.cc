#include "engine/ingest/layouts/layouts.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/layouts/record_kind.h"

namespace maitre {
namespace {

using enum Field;

RecordKind KindIn(const Layout& source) {
  const v1::Layout& spec = source.spec;
  return {.business = spec.has_business(),
          .review = spec.has_review() && spec.business().reviews().empty()};
}

}  // namespace

Layouts::Layouts() : usual_(&BuiltInLayouts().back()) {
  for (const Layout& layout : BuiltInLayouts()) {
    if (!layout.is_usual()) sources_.push_back(&layout);
    within_.insert(layout.within.begin(), layout.within.end());
  }
}

absl::Status Layouts::Take(const v1::ImportDatasetRequest::Start& options) {
  event_kind_given_ = options.event_kind() != v1::Event::KIND_UNSPECIFIED;
  for (const auto& [field, written] : options.columns()) RETURN_IF_ERROR(Choose(field, written));
  size_t bytes = 0;
  for (const v1::Layout& spec : options.layouts()) {
    bytes += spec.ByteSizeLong();
    if (bytes > kMaxLayoutsBytes) {
      return BadInput("an import takes at most ", kMaxLayoutsBytes >> 10, " KB of layouts");
    }
    ASSIGN_OR_RETURN(brought_.emplace_back(), Layout::From(spec));
    within_.insert(brought_.back().within.begin(), brought_.back().within.end());
    if (brought_.back().is_usual()) usual_ = &brought_.back();
    std::erase_if(sources_, [&](const Layout* each) { return each->spec.name() == spec.name(); });
  }
  return absl::OkStatus();
}

absl::Status Layouts::Choose(absl::string_view field_name, const std::string& written) {
  // A field also goes by the usual layout's other names for hours and events. A path that joins
  // several columns is no name.
  std::optional<Field> field = FieldNamed(field_name);
  for (const Field other : {kIsOpen, kHours, kOpens, kCloses, kEventKind, kEventTime}) {
    const Layout::Section& section = other < kEventId ? usual_->business : usual_->event;
    for (const Layout::Rivals& rivals : section[static_cast<size_t>(other)]) {
      const std::vector<Path::Part>& parts = rivals.front().parts;
      if (!field && parts.size() == 1 && parts[0].steps[0].name == FoldName(field_name)) {
        field = other;
      }
    }
  }
  if (!field) {
    std::vector<absl::string_view> names;
    for (size_t i = 0; i < kFieldCount; ++i) names.push_back(NameOf(static_cast<Field>(i)));
    return BadInput("--column takes FIELD=COLUMN, and ", Quoted(field_name),
                    " is not one of the fields: ", absl::StrJoin(names, ", "));
  }
  if (FoldName(written).empty() || written.size() > kMaxFileNameBytes ||
      !chosen_names_.emplace(*field, written).second) {
    return BadInput("--column needs one column for ", NameOf(*field));
  }
  // A column's name may have characters that mean something else in a path.
  chosen_[*field].push_back(Path::ToColumn(written));
  if (absl::StatusOr<Path> path = Path::Parse(written); path.ok()) {
    chosen_[*field].push_back(*std::move(path));
  }
  return absl::OkStatus();
}

const Layout& Layouts::Recognise(const Columns& columns) const {
  for (const Layout& layout : brought_) {
    if (!layout.is_usual() && layout.Fits(columns)) return layout;
  }
  const auto has_chosen = [&](Field field) {
    const auto name = chosen_names_.find(field);
    return name != chosen_names_.end() && columns.Find(FoldName(name->second));
  };
  const bool chosen_review = has_chosen(kText) || has_chosen(kStars) || has_chosen(kLiked);
  const bool holds_review = chosen_review || columns.Find("text") || columns.Find("reviewtext") ||
                            columns.Find("reviewid");
  const bool own_id = columns.Find("businessid") || columns.Find("restaurantid");
  for (const Layout* layout : sources_) {
    // A record with a business_id or a restaurant_id, or with a review that its source lacks, is a
    // team's own.
    const bool allowed = layout->spec.pass_over_as().empty()
                             ? !own_id && (!holds_review || KindIn(*layout).review)
                             : !chosen_review;
    if (allowed && layout->Fits(columns)) return *layout;
  }
  return *usual_;
}

absl::StatusOr<Mapping> Layouts::Map(const Columns& columns) const {
  const Layout& layout = Recognise(columns);
  if (!layout.spec.pass_over_as().empty()) return Mapping{.layout = &layout};
  if (!layout.is_usual()) return Mapping::Of(layout, KindIn(layout), chosen_, columns);
  ASSIGN_OR_RETURN(const RecordKind kind, KindOf(layout, chosen_, columns, event_kind_given_));
  return Mapping::Of(layout, kind, chosen_, columns);
}

absl::StatusOr<Mapping> Layouts::MapReview(const Layout& layout, const Columns& columns) const {
  return Mapping::Of(layout, {.review = true}, chosen_, columns);
}

int Layouts::CountFields(const Columns& columns) const {
  const Layout& layout = Recognise(columns);
  if (!layout.spec.pass_over_as().empty()) return columns.size();
  int most = 0;
  for (const RecordKind kind : layout.is_usual()
                                   ? std::vector<RecordKind>{{.business = true},
                                                             {.business = true, .review = true},
                                                             {.event = true}}
                                   : std::vector{KindIn(layout)}) {
    const std::vector<Binding> bindings = Bind(layout, kind, chosen_, columns);
    const auto names_id = [&](const Binding& each) {
      if (each.field != kBusinessId) return each.field == kUserId && each.sure;
      if (each.paths.front().columns().empty()) {
        return std::ranges::any_of(bindings, [](const Binding& other) {
          return other.field == kText || other.field == kStars || other.field == kLiked;
        });
      }
      if (bindings.size() > 1) return true;
      // A title such as "ID" or "Restaurant" has a word for an id too, but no second field.
      const std::optional<int> column = each.column();
      if (!column) return each.chosen;
      return each.sure || (!kind.event && columns.folded_name(*column) != "id");
    };
    if (std::ranges::any_of(bindings, names_id) || (!layout.is_usual() && !layout.marks.empty())) {
      most = std::max(most, static_cast<int>(bindings.size()));
    }
  }
  return most;
}

void Layouts::NoteUse(const Mapping& mapping, const Columns& columns) {
  found_events_ |= mapping.kind.event;
  for (const auto& [field, name] : chosen_names_) {
    if (columns.Find(FoldName(name))) found_.insert(field);
  }
  for (const Binding& binding : mapping.bindings) {
    if (!binding.chosen) continue;
    used_.insert(chosen_.contains(binding.field) ? binding.field : kDate);
  }
}

absl::Status Layouts::CheckAllUsed() const {
  constexpr absl::string_view kWhatEventsHave =
      "events have a user_id and a business_id, and no text, stars, categories or hours";
  for (const auto& [field, name] : chosen_names_) {
    if (used_.contains(field)) continue;
    if (!found_.contains(field)) {
      return BadInput("no file has the column ", Quoted(name), " that --column names");
    }
    if (field >= kEventId) {
      return BadInput("no file with the column ", Quoted(name), " holds events; ", kWhatEventsHave);
    }
    if (field == kBusinessId) {
      return BadInput("each file with the column ", Quoted(name), " also has business_id, and ",
                      "that is the record's own id; leave out that --column");
    }
    return BadInput("no file with the column ", Quoted(name), " holds records that have ",
                    NameOf(field), "; leave out that --column, or name their other fields too");
  }
  if (event_kind_given_ && !found_events_) {
    return BadInput("--event-kind was given, but no file holds events; ", kWhatEventsHave);
  }
  return absl::OkStatus();
}

}  // namespace maitre
