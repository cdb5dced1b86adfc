#include "clients/cli/exports/audit_sheet.h"

#include <algorithm>
#include <map>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "api/cell_guard.h"
#include "clients/cli/exports/hours_formats.h"
#include "clients/cli/exports/spreadsheet.h"
#include "clients/cli/failure.h"
#include "clients/cli/render/days.h"
#include "clients/cli/render/findings.h"
#include "clients/cli/render/text.h"
#include "clients/cli/render/weeks.h"

namespace maitre::cli {
namespace {

constexpr char kByteOrderMark[] = "\uFEFF";
constexpr char kId[] = "business_id";
constexpr char kListed[] = "listed_hours";
constexpr char kSuggested[] = "suggested_hours";
constexpr char kVerdict[] = "verdict";
constexpr char kCorrected[] = "corrected_hours";

constexpr size_t kMostErrorsShown = 20;

struct VerdictWord {
  absl::string_view word;
  v1::Verdict verdict;
  const char* hours_column;
};

constexpr VerdictWord kVerdicts[] = {{"confirmed", v1::CONFIRMED, kListed},
                                     {"corrected", v1::CORRECTED, kCorrected},
                                     {"accepted", v1::ACCEPTED, kSuggested},
                                     {"closed for good", v1::CLOSED_FOR_GOOD, nullptr}};

[[noreturn]] void Refuse(const std::string& why) { throw Failure(ExitCode::kBadInput, why); }

struct Header {
  int line = 0;
  char separator = ',';
};

// The header is the first line that names both of the columns that every verdict needs.
Header FindHeader(absl::string_view text, const std::string& name) {
  for (int line = 1; const absl::string_view part : absl::StrSplit(text, '\n')) {
    const std::string words = absl::AsciiStrToLower(part);
    const size_t separator = words.find_first_of(",;\t");
    if (absl::StrContains(words, kId) && absl::StrContains(words, kVerdict) &&
        separator != std::string::npos) {
      return {line, words[separator]};
    }
    ++line;
  }
  Refuse(absl::StrCat(name, " has no header with ", kId, " and ", kVerdict,
                      "; fill in the sheet from `maitre audit --csv`, and save it as UTF-8 CSV"));
}

// Reads rows by the names in the header.
class Columns {
 public:
  Columns(const CsvRow& header, const std::string& where) : count_(header.cells.size()) {
    for (size_t i = 0; i < count_; ++i)
      positions_.emplace(absl::AsciiStrToLower(header.cells[i]), i);
    for (const char* column : {kId, kListed, kSuggested, kVerdict, kCorrected}) {
      const size_t count = positions_.count(column);
      if (count > 1 || (count == 0 && (column == kId || column == kVerdict))) {
        Refuse(absl::StrCat(where, ": the header must have one column ", column));
      }
    }
  }

  // Nothing if the row was left blank.
  std::optional<v1::HoursCheck> Read(const CsvRow& row) const {
    for (size_t i = count_; i < row.cells.size(); ++i) {
      if (!row.cells[i].empty()) Refuse("there are more cells than columns; quote the hours");
    }
    const std::string word = absl::AsciiStrToLower(Cell(row, kVerdict));
    if (word != "corrected" && !Cell(row, kCorrected).empty()) {
      Refuse(absl::StrCat(kCorrected, " is filled in, so the verdict must be corrected"));
    }
    if (word.empty()) return std::nullopt;
    const auto known = std::ranges::find(kVerdicts, word, &VerdictWord::word);
    if (known == std::end(kVerdicts)) {
      Refuse(absl::StrCat("the verdict must be confirmed, corrected, accepted or closed for good, ",
                          "not \"", Truncate(word, 40), "\""));
    }

    v1::HoursCheck check;
    check.set_verdict(known->verdict);
    check.set_business_id(Cell(row, kId));
    if (check.business_id().empty()) Refuse(absl::StrCat(kId, " is empty"));
    if (check.business_id() == "#NAME?") {
      Refuse("the spreadsheet has turned the id into #NAME?; copy it again from the audit");
    }
    if (known->hours_column) check.set_opening_hours(Cell(row, known->hours_column));
    if (check.opening_hours().empty() && known->hours_column && known->verdict != v1::CONFIRMED) {
      Refuse(absl::StrCat("the verdict ", word, " needs ", known->hours_column));
    }
    return check;
  }

 private:
  std::string Cell(const CsvRow& row, const char* column) const {
    const auto found = positions_.find(column);
    if (found == positions_.end() || found->second >= row.cells.size()) return "";
    std::string cell = row.cells[found->second];
    if (!IsUtf8(cell)) Refuse(absl::StrCat(column, " is not UTF-8; save the sheet as UTF-8 CSV"));
    RemoveLeadingGuard(cell);
    RemoveInnerGuards(cell);
    return cell;
  }

  size_t count_;
  std::multimap<std::string, size_t> positions_;
};

}  // namespace

std::string SheetHeader() {
  return kByteOrderMark +
         CsvLine({"rank", kId, "name", "address", "phone", kListed, kSuggested, "confidence",
                  "caveats", "evidence", "evidence_against_listing", "evidence_for_listing",
                  "day_chances", "closed_for_good_probability", kVerdict, kCorrected});
}

std::string SheetLine(const v1::AuditFinding& finding, int rank) {
  const v1::Business& business = finding.business();
  const v1::PredictHoursResponse& suggested = finding.suggested();
  return CsvLine({std::to_string(rank), GuardNumber(business.business_id()), business.name(),
                  Address(business), GuardNumber(business.phone()),
                  HoursCell(finding.listed_opening_hours()), HoursCell(suggested.opening_hours()),
                  ConfidenceCell(suggested), Caveats(suggested), EvidenceCell(suggested.evidence()),
                  EvidenceCell(finding.evidence_against_listing()),
                  EvidenceCell(finding.evidence_for_listing()), RightChances(suggested),
                  ClosureCell(suggested), "", ""});
}

std::vector<v1::HoursCheck> ReadSheet(absl::string_view text, const std::string& name) {
  text = absl::StripPrefix(text, kByteOrderMark);
  const Header header = FindHeader(text, name);
  std::optional<Columns> columns;
  std::vector<v1::HoursCheck> checks;
  std::vector<std::string> errors;
  for (const CsvRow& row : ParseCsv(text, header.separator, name)) {
    const std::string where = absl::StrCat(name, ":", row.line);
    if (row.line < header.line) continue;
    if (!columns) {
      columns.emplace(row, where);
      continue;
    }
    try {
      if (const auto check = columns->Read(row)) checks.emplace_back(*check).set_source(where);
    } catch (const Failure& bad_row) {
      errors.push_back(absl::StrCat(where, ": ", bad_row.what(), "\n"));
    }
  }
  if (errors.empty()) return checks;
  const auto shown = absl::MakeConstSpan(errors).subspan(0, kMostErrorsShown);
  Refuse(absl::StrCat(absl::StrJoin(shown, ""), "Nothing was stored, because of ",
                      Count(std::ssize(errors), "bad row"), "."));
}

}  // namespace maitre::cli
