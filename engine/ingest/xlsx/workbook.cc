#include "engine/ingest/xlsx/workbook.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/xlsx/limits.h"
#include "engine/ingest/xlsx/package.h"
#include "engine/ingest/xlsx/sheet.h"

namespace maitre::xlsx {
namespace {

struct Sheet {
  std::string name;
  std::string link_id;
  bool hidden = false;
};

int IntegerOrZero(absl::string_view text) {
  int number = 0;
  return absl::SimpleAtoi(text, &number) ? number : 0;
}

absl::Status NotAWorkbook() {
  return BadInput("it is a zip of XML files, but not a workbook; save its records as .xlsx or CSV");
}

absl::StatusOr<std::string> FindWorkbookPart(const Package& package) {
  ASSIGN_OR_RETURN(const std::vector<Relationship> links, package.RelationshipsOf(""));
  const auto main = std::ranges::find(links, "officeDocument", &Relationship::type);
  if (main == links.end()) return NotAWorkbook();
  if (main->part.ends_with(".bin")) {
    return BadInput("binary workbooks (.xlsb) are not read; save it as .xlsx or CSV");
  }
  return main->part;
}

class Workbook {
 public:
  explicit Workbook(Package package) : package_(std::move(package)) {}

  absl::Status Convert(SendFrame send) {
    ASSIGN_OR_RETURN(const std::string part, FindWorkbookPart(package_));
    RETURN_IF_ERROR(ReadSettingsAndSheets(part));
    ASSIGN_OR_RETURN(const std::vector<Relationship> links, package_.RelationshipsOf(part));
    for (const Relationship& link : links) {
      if (link.type == "sharedStrings") RETURN_IF_ERROR(ReadStrings(link.part));
      if (link.type == "styles") RETURN_IF_ERROR(ReadFormats(link.part));
    }
    for (const Sheet& sheet : sheets_) {
      send(Frame::kSheet, sheet.name);
      const auto link = std::ranges::find(links, sheet.link_id, &Relationship::id);
      if (sheet.hidden) {
        send(Frame::kPassOver, "hidden sheet");
      } else if (link == links.end()) {
        return Damaged("it lacks this sheet's cells");
      } else if (link->type != "worksheet") {
        send(Frame::kPassOver, link->type == "chartsheet" ? "chart" : "macros");
      } else {
        RETURN_IF_ERROR(ConvertSheet(link->part, send));
      }
    }
    return absl::OkStatus();
  }

 private:
  absl::Status ReadSettingsAndSheets(const std::string& part) {
    bool is_workbook = false;
    RETURN_IF_ERROR(package_.Read(part, [&](const Element& element) {
      is_workbook = element.name == "workbook";  // The root comes last.
      if (element.name == "workbookPr" && element.Flag("date1904")) {
        shared_.dates = DateSystem::k1904;
      } else if (element.name == "calcPr") {
        shared_.needs_calculating = element.Flag("fullCalcOnLoad");
      } else if (element.name == "sheet" && element.parent->name == "sheets") {
        if (sheets_.size() == kMaxSheets) {
          return BadInput("the workbook has more than the limit of ", kMaxSheets, " sheets");
        }
        const absl::string_view state = element.Attribute("state");
        Sheet& sheet = sheets_.emplace_back(Sheet{.link_id = std::string(element.Attribute("id"))});
        AppendUnescaped(element.Attribute("name"), sheet.name);
        sheet.hidden = state == "hidden" || state == "veryHidden";
      }
      return absl::OkStatus();
    }));
    return is_workbook ? absl::OkStatus() : NotAWorkbook();
  }

  absl::Status ReadStrings(const std::string& part) {
    std::string text;
    RETURN_IF_ERROR(package_.Read(part, [&](const Element& element) {
      if (IsPieceOfString(element)) AppendUnescaped(element.text, text);
      if (element.name == "si") {
        shared_.strings.push_back(strings_.Keep(text));
        text.clear();
      }
      return absl::OkStatus();
    }));
    package_.Drop(part);
    return absl::OkStatus();
  }

  absl::Status ReadFormats(const std::string& part) {
    std::map<int, NumberFormat> custom;
    std::vector<int> ids;  // The format of each style.
    RETURN_IF_ERROR(package_.Read(part, [&](const Element& element) {
      const int id = IntegerOrZero(element.Attribute("numFmtId"));
      if (element.name == "numFmt" && element.parent->name == "numFmts") {
        custom[id] = NumberFormat::FromCode(element.Attribute("formatCode"));
      } else if (element.name == "xf" && element.parent->name == "cellXfs") {
        ids.push_back(id);
      }
      return absl::OkStatus();
    }));
    for (const int id : ids) {
      shared_.formats.push_back(custom.contains(id) ? custom[id] : NumberFormat::BuiltIn(id));
    }
    return absl::OkStatus();
  }

  absl::Status ConvertSheet(const std::string& part, SendFrame send) {
    SheetReader sheet(shared_);
    RETURN_IF_ERROR(package_.Read(part, [&](const Element& each) { return sheet.Visit(each); }));
    package_.Drop(part);
    if (sheet.EraseTotals()) send(Frame::kPassOver, "row of totals");

    bool has_pivot_table = false;
    ASSIGN_OR_RETURN(const std::vector<Relationship> links, package_.RelationshipsOf(part));
    for (const Relationship& link : links) {
      if (link.type != "pivotTable") continue;
      has_pivot_table = true;
      RETURN_IF_ERROR(ErasePivotTable(link.part, sheet.grid()));
    }
    if (has_pivot_table) send(Frame::kPassOver, "pivot table");
    if (sheet.grid().empty() && !has_pivot_table) send(Frame::kPassOver, "empty");
    return std::move(sheet.grid()).WriteCsv([&](absl::string_view csv) {
      if (!csv.empty()) send(Frame::kCsv, csv);
    });
  }

  // A pivot table sums up other cells, but can have the same header as they have.
  absl::Status ErasePivotTable(const std::string& part, Grid& grid) {
    return package_.Read(part, [&](const Element& element) {
      if (element.name != "location") return absl::OkStatus();
      const std::optional<Range> table = Range::Parse(element.Attribute("ref"));
      if (!table) return Damaged("a pivot table has no place");
      grid.Erase(*table);
      // Its filters are pairs of cells that stand above it, with an empty row between.
      const auto [row, column] = table->first;
      const int filters = std::clamp(IntegerOrZero(element.Attribute("rowPageCount")), 0, row);
      grid.Erase({{row - 1 - filters, column}, {row - 2, column + 1}});
      return absl::OkStatus();
    });
  }

  Package package_;
  std::vector<Sheet> sheets_;
  TextArena strings_;
  SharedValues shared_;
};

}  // namespace

absl::Status ConvertWorkbook(ByteSource& zip, int64_t most_bytes, SendFrame send) {
  ASSIGN_OR_RETURN(Package package, Package::Unzip(zip, most_bytes));
  return Workbook(std::move(package)).Convert(send);
}

}  // namespace maitre::xlsx
