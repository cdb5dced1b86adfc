#include "engine/ingest/layouts/mapping.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

using enum Field;

bool IsOfShift(const Binding& binding) {
  return binding.field >= kDay && binding.field <= kDayClosed;
}

bool IsOfDay(const Binding& binding) {
  return binding.field >= kMonday && binding.field <= kSunday;
}

Fields FieldsOf(const std::vector<Binding>& bindings) {
  Fields fields;
  for (const Binding& binding : bindings) fields.Add(binding.field);
  return fields;
}

// "open" and "is_closed" speak of the day in a row for some days, and otherwise of the business.
void SettleShift(std::vector<Binding>& bindings) {
  if (!FieldsOf(bindings).HasShift()) {
    std::erase_if(bindings, IsOfShift);
    return;
  }
  std::vector<int> taken;
  for (const Binding& binding : bindings) {
    if (const std::optional<int> column = binding.column(); column && IsOfShift(binding)) {
      taken.push_back(*column);
    }
  }
  for (Binding& binding : bindings) {
    if (binding.field != kIsOpen && binding.field != kClosedForGood) continue;
    std::erase_if(binding.paths, [&](const BoundPath& path) {
      return std::ranges::find_first_of(path.columns(), taken) != path.columns().end();
    });
  }
  std::erase_if(bindings, [](const Binding& binding) { return binding.paths.empty(); });
}

// Reading only some of a day's columns of times would close it for the rest.
absl::Status CheckNoOtherShift(const Mapping& mapping, const Columns& columns) {
  static const LazyRE2 kOtherShift = {
      "(open|close|start|end)[a-z]*[2-4](time)?$|"
      "(lunch|dinner|break|evening|second)(open|close|start|end)|"
      "(open|close|start|end)[a-z]*(lunch|dinner|break|evening)$"};
  if (!mapping.fields.HasHours() || mapping.chosen.Has(kHours)) return absl::OkStatus();
  const auto gives_week = [&](const Binding& each) {
    return each.field == kHours && each.paths.back().columns().size() == 1;
  };
  if (!mapping.fields.HasShift() && std::ranges::any_of(mapping.bindings, gives_week)) {
    return absl::OkStatus();
  }
  for (const Mapping::Spare& spare : mapping.spares) {
    if (!RE2::PartialMatch(columns.folded_name(spare.column), *kOtherShift)) continue;
    return BadInput(Quoted(spare.name), " seems to hold another shift; give each shift a row of ",
                    "its own, or put all of a day's in one cell, as in 11:00-14:00,17:00-22:00");
  }
  return absl::OkStatus();
}

absl::Status SettleDayColumns(std::vector<Binding>& bindings) {
  const Fields fields = FieldsOf(bindings);
  const auto* missing =
      std::ranges::find_if(kDayColumns, [&](Field day) { return !fields.Has(day); });
  if (missing == kDayColumns.end()) return absl::OkStatus();
  // A lone "sun" or "sat" is some other word.
  if (std::ranges::count_if(bindings, IsOfDay) == 1) {
    std::erase_if(bindings, [](const Binding& each) { return IsOfDay(each) && !each.sure; });
  }
  if (std::ranges::none_of(bindings, IsOfDay)) return absl::OkStatus();
  return BadInput("there is no ", NameOf(*missing),
                  " column, and hours replace the whole week; give all seven days, with an ",
                  "empty value for one that is closed");
}

absl::Status CheckRivals(const Binding& binding, const Columns& columns) {
  const std::optional<int> column = binding.column();
  if (!column) return absl::OkStatus();
  const absl::string_view field = NameOf(binding.field);
  const std::string first = Quoted(columns.name(*column));
  // The people who edit a map spell its tags in many ways, so only a record's own keys must differ.
  const bool own_key = columns.name(*column).find('.') == std::string::npos;
  if (own_key && columns.TwinOf(*column)) {
    return BadInput("two columns give ", field, "; rename or remove one");
  }
  if (!binding.rival) return absl::OkStatus();
  const std::string second = Quoted(columns.name(*binding.rival));
  return BadInput(first, " and ", second, " could both be the ", field,
                  "; say which with --column ", field, "=", second, " or --column ", field, "=",
                  first);
}

Mapping::Spare SpareOf(int column, const Layout& layout, const Columns& columns) {
  const absl::string_view whole = absl::StripAsciiWhitespace(columns.name(column));
  absl::string_view name = whole;
  for (const absl::string_view key : absl::StrSplit(whole, absl::ByAnyChar(kKeySeparators))) {
    const size_t start = key.data() - whole.data();
    if (start > 0 && !key.empty() && std::ranges::all_of(key, absl::ascii_isdigit)) {
      return {column, std::string(whole.substr(0, start - 1))};
    }
    const std::string outer = FoldName(whole.substr(0, start));
    if (start > 0 && std::ranges::count(layout.within, outer) > 0) name = whole.substr(start);
  }
  const bool ignored =
      layout.ignored.contains(FoldName(name)) ||
      layout.ignored.contains(FoldName(name.substr(0, name.find_first_of(kKeySeparators))));
  return {column, std::string(name),
          !ignored && name.size() <= kMaxAttributeNameBytes && IsUtf8(name)};
}

}  // namespace

absl::StatusOr<Mapping> Mapping::Of(const Layout& layout, RecordKind kind,
                                    const ChosenPaths& chosen, const Columns& columns) {
  Mapping mapping{.layout = &layout, .kind = kind, .bindings = Bind(layout, kind, chosen, columns)};
  SettleShift(mapping.bindings);
  RETURN_IF_ERROR(SettleDayColumns(mapping.bindings));
  mapping.fields = FieldsOf(mapping.bindings);

  std::vector<bool> is_read(columns.size());
  std::multimap<int, absl::string_view> keys;
  for (const Binding& binding : mapping.bindings) {
    RETURN_IF_ERROR(CheckRivals(binding, columns));
    if (binding.chosen) mapping.chosen.Add(binding.field);
    if (binding.sure) mapping.sure.Add(binding.field);
    // Whether any other path is read differs from record to record.
    const BoundPath& first = binding.paths.front();
    for (const int column : first.columns()) is_read[column] = is_read[column] || first.certain();
    for (const BoundPath& path : binding.paths) {
      if (!path.first_key().empty()) keys.emplace(path.columns().front(), path.first_key());
    }
  }
  for (int column = 0; column < columns.size(); ++column) {
    if (is_read[column] || columns.folded_name(column).empty()) continue;
    Spare& spare = mapping.spares.emplace_back(SpareOf(column, layout, columns));
    // It may be about the review of a joined table, or about a shift.
    const bool of_shift = mapping.fields.HasShift() && !mapping.fields.Has(kName);
    const bool own_id = kind.has_own_id && columns.folded_name(column) == "id";
    spare.is_attribute &= kind.business && !kind.review && !of_shift && !own_id;
    for (auto [key, end] = keys.equal_range(column); key != end; ++key) {
      spare.keys.emplace_back(key->second);
    }
  }
  RETURN_IF_ERROR(CheckNoOtherShift(mapping, columns));
  return mapping;
}

}  // namespace maitre
