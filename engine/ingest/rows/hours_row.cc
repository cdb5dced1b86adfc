#include "engine/ingest/rows/hours_row.h"

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "api/days.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/values/categories.h"
#include "engine/ingest/values/hours_shapes.h"
#include "engine/ingest/values/listed_hours.h"

namespace maitre {
namespace {

using enum Field;
using v1::Business;

// In a table of days and times alone, is_open is about the row's days.
absl::StatusOr<bool> IsClosedDay(const Row& row) {
  ASSIGN_OR_RETURN(const std::optional<bool> closed, row.Flag(kDayClosed));
  if (row.Has(kName)) return closed == true;
  ASSIGN_OR_RETURN(const std::optional<bool> open, row.Flag(kIsOpen));
  return closed == true || open == false;
}

absl::StatusOr<std::string> DaysIn(const Row& row) {
  ASSIGN_OR_RETURN(const Node* days, row.Parts(kDay));
  std::vector<absl::string_view> names;
  for (const Node& day : days->parts) names.push_back(day.text);
  const std::string text = days->is_text() ? days->text : absl::StrJoin(names, ",");
  return NameDays(absl::StripAsciiWhitespace(text), row.layout().day_numbers());
}

absl::StatusOr<HoursNotes> ReadShift(const Row& row, BusinessPart& part) {
  ASSIGN_OR_RETURN(const std::string days, DaysIn(row));
  ASSIGN_OR_RETURN(const absl::string_view opens, row.Word(kOpens));
  ASSIGN_OR_RETURN(const absl::string_view closes, row.Word(kCloses));
  Node times = {.text = JoinTimes(opens, closes)};
  if (times.empty()) {
    ASSIGN_OR_RETURN(const Node* hours, row.Parts(kHours));
    times = *hours;
  }
  ASSIGN_OR_RETURN(const bool closed, IsClosedDay(row));
  if (closed) times = {.text = "closed"};
  if (times.empty()) return HoursNotes();
  if (days.empty()) return BadInput("the row has hours, but names no day for them");

  times.name = days;
  ASSIGN_OR_RETURN(const std::vector<std::string> entries,
                   EntriesOfHours({.type = Node::Type::kObject, .parts = {times}}, {}));
  ASSIGN_OR_RETURN(const HoursNotes notes, AddListedHours(entries, part.business));
  if (!entries.empty() && part.business.hours().empty() && part.business.unknown_days().empty()) {
    Business named;
    RETURN_IF_ERROR(AddListedHours({days + " 11:00-12:00"}, named).status());
    for (const v1::Interval& each : named.hours())
      part.hours.closed_days.set(each.day() - v1::MONDAY);
  }
  return notes;
}

absl::StatusOr<HoursNotes> ReadWeek(const Row& row, Business& business) {
  ASSIGN_OR_RETURN(const Node* week, row.Parts(kHours));
  if (const absl::string_view text = absl::StripAsciiWhitespace(week->text); !IsNullMarker(text)) {
    return SetWrittenWeek(text, business);
  }
  Node columns = {.type = Node::Type::kObject};
  for (const Field day : kDayColumns) {
    if (!week->parts.empty() || !row.Has(day)) continue;
    ASSIGN_OR_RETURN(const Node* times, row.Parts(day));
    Node& column = columns.parts.emplace_back(*times);
    column.name = std::string(NameOf(day));
    // A path may have joined the columns for opening and closing, which both say "Closed".
    const std::pair<std::string, std::string> ends =
        absl::StrSplit(absl::StripAsciiWhitespace(column.text), absl::MaxSplits('-', 1));
    if (ends.second.empty() || ends.second == ends.first) {
      const std::string word = JoinTimes(ends.first, ends.second);
      if (word == ends.first) column.text = word;
    }
  }
  ASSIGN_OR_RETURN(
      const std::vector<std::string> entries,
      EntriesOfHours(week->parts.empty() ? columns : *week, row.layout().day_numbers()));
  ASSIGN_OR_RETURN(const HoursNotes notes, AddListedHours(entries, business));
  // Only Maitre's own export has unknown days. Its Mondays need no correction, nor do a source's.
  if (!row.Has(kUnknownDays) && row.mapping().layout->is_usual()) MarkMondayArtefact(business);
  return notes;
}

// Reads the fields that Maitre's own export has beside the hours.
absl::Status ReadExported(const Row& row, Business& business) {
  if (v1::Verdict verdict = {};
      row.Has(kUnknownDays) && v1::Verdict_Parse(row[kVerdict].text, &verdict)) {
    business.set_verdict(verdict);
  }
  ASSIGN_OR_RETURN(const Node* unknown, row.Parts(kUnknownDays));
  std::vector<std::string> names = SplitCategories(unknown->text);
  for (const Node& day : unknown->parts) names.push_back(day.text);
  for (const std::string& name : names) {
    business.add_unknown_days(ParseDay(name).value_or(v1::DAY_UNSPECIFIED));
  }
  ASSIGN_OR_RETURN(const std::optional<bool> never_open, row.Flag(kNeverOpen));
  if (never_open == true) business.set_never_open(true);
  ASSIGN_OR_RETURN(const absl::string_view text, row.Text(kHoursText));
  if (!text.empty()) business.set_hours_text(std::string(text));
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadHours(const Row& row, BusinessPart& part) {
  // A table of days may also have a business's whole week in one row.
  const bool by_shift = row.fields().HasShift() && (!row[kDay].empty() || row[kHours].empty());
  // The other days of its week must not make those of a bad row look closed.
  part.hours = {.by_shift = by_shift, .lost_shift = by_shift};
  BusinessPart read = {.hours = {.by_shift = by_shift}};
  ASSIGN_OR_RETURN(read.hours.notes,
                   by_shift ? ReadShift(row, read) : ReadWeek(row, read.business));
  RETURN_IF_ERROR(ReadExported(row, read.business));
  if (!by_shift) RETURN_IF_ERROR(NormalizeHours(read.business));
  part.business.MergeFrom(read.business);
  part.given |= kHoursFields;
  part.hours = read.hours;
  const absl::string_view text = absl::StripLeadingAsciiWhitespace(row[kHours].text);
  part.hours.names_no_day =
      !by_shift && !text.empty() && absl::ascii_isdigit(text.front()) && !row.Has(kName);
  return absl::OkStatus();
}

}  // namespace maitre
