#include "engine/ingest/layouts/layout.h"

#include <algorithm>
#include <stdexcept>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/ingest/bad_input.h"
#include "google/protobuf/reflection.h"
#include "google/protobuf/text_format.h"

namespace maitre {
namespace {

constexpr const char* kSources[] = {
#include "google.textproto.inc"
    ,
#include "scrapers.textproto.inc"
    ,
#include "yelp.textproto.inc"
    ,
#include "maps.textproto.inc"
    ,
#include "usual.textproto.inc"
};

// Stands for each day's name, in a path of `hours`.
constexpr absl::string_view kEachDay = "$day";
constexpr absl::string_view kEachShortDay = "$d";

absl::Status AddPaths(absl::string_view written, Field field, Layout::Section& section) {
  // A regular expression may have a bar of its own.
  const std::vector<absl::string_view> paths =
      absl::StrContains(written, " ~ ") ? std::vector{written} : absl::StrSplit(written, " | ");
  Layout::Rivals& rivals = section[static_cast<size_t>(field)].emplace_back();
  for (const absl::string_view each : paths) {
    absl::StatusOr<Path> path = Path::Parse(each);
    RETURN_IF_ERROR(At(absl::StrCat("the path ", Quoted(each)), path.status()));
    rivals.push_back(*std::move(path));
  }
  return absl::OkStatus();
}

// The fields of `paths` have the names of Maitre's own.
absl::Status ParseSection(const google::protobuf::Message& paths, Layout::Section& section) {
  const google::protobuf::Descriptor& type = *paths.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const Field field = FieldNamed(type.field(i)->name()).value();
    for (const std::string& written :
         paths.GetReflection()->GetRepeatedFieldRef<std::string>(paths, type.field(i))) {
      if (field != Field::kHours || !absl::StrContains(written, kEachShortDay)) {
        RETURN_IF_ERROR(AddPaths(written, field, section));
        continue;
      }
      for (const Field day : kDayColumns) {
        const std::string of_day = absl::StrReplaceAll(
            written, {{kEachDay, NameOf(day)}, {kEachShortDay, NameOf(day).substr(0, 3)}});
        RETURN_IF_ERROR(AddPaths(of_day, day, section));
      }
    }
  }
  return absl::OkStatus();
}

Layout::Mark ParseMark(absl::string_view written) {
  Layout::Mark mark;
  for (absl::string_view name : absl::StrSplit(written, ' ', absl::SkipEmpty())) {
    if (name == "!*") {
      mark.nothing_else = true;
    } else {
      std::vector<std::string>& names =
          absl::ConsumePrefix(&name, "!") ? mark.absent : mark.present;
      names.push_back(FoldName(name));
    }
  }
  return mark;
}

}  // namespace

absl::StatusOr<Layout> Layout::From(const v1::Layout& spec) {
  if (spec.name().empty()) return BadInput("a layout needs a name");
  const std::string where = absl::StrCat("the layout ", Quoted(spec.name()));
  if (!spec.has_business() && !spec.has_review() && spec.pass_over_as().empty()) {
    return BadInput(where, " needs paths for a business, for a review or for both");
  }
  Layout layout{.spec = spec};
  if (spec.has_event() && !layout.is_usual()) {
    return BadInput(where, " has paths for an event, which only the layout \"usual\" can have");
  }
  for (const std::string& mark : spec.marks()) layout.marks.push_back(ParseMark(mark));
  for (const std::string& name : spec.within()) layout.within.push_back(FoldName(name));
  for (const std::string& name : spec.ignore()) layout.ignored.insert(FoldName(name));
  RETURN_IF_ERROR(At(where, ParseSection(spec.business(), layout.business)));
  RETURN_IF_ERROR(At(where, ParseSection(spec.review(), layout.review)));
  RETURN_IF_ERROR(At(where, ParseSection(spec.event(), layout.event)));
  return layout;
}

bool Layout::Fits(const Columns& columns) const {
  const auto has = [&](const std::string& name) {
    return columns.Find(name, within) || !columns.FlattenedFrom(name).empty();
  };
  const int named_columns = columns.size() - (columns.Find("") ? 1 : 0);  // Less row numbers.
  return marks.empty() || std::ranges::any_of(marks, [&](const Mark& mark) {
           return std::ranges::all_of(mark.present, has) &&
                  std::ranges::none_of(mark.absent, has) &&
                  (!mark.nothing_else || named_columns == std::ssize(mark.present));
         });
}

const std::vector<Layout>& BuiltInLayouts() {
  static const auto& layouts = *new auto([] {
    std::vector<Layout> all;
    for (const char* source : kSources) {
      v1::ListLayoutsResponse listed;
      if (!google::protobuf::TextFormat::ParseFromString(source, &listed)) {
        throw std::logic_error("a built-in layout is malformed");
      }
      for (const v1::Layout& spec : listed.layouts()) all.push_back(Layout::From(spec).value());
    }
    return all;
  }());
  return layouts;
}

}  // namespace maitre
