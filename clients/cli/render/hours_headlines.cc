#include "clients/cli/render/hours_headlines.h"

#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

struct Headline {
  const char* metric;
  // The two lines of its heading.
  const char* above;
  const char* below;
};

constexpr Headline kHeadlines[] = {{"error", "HOURS", "WRONG"},
                                   {"times_exact", "DAYS", "EXACT"},
                                   {"times_within_30", "WITHIN", "30 MIN"},
                                   {"week_exact", "WEEKS", "EXACT"},
                                   {"closed_recall", "CLOSED DAYS", "FOUND"},
                                   {"closed_f1", "CLOSED DAYS", "F1"},
                                   {"closed_for_good_recall", "CLOSURES", "FOUND"}};

}  // namespace

std::string RenderHoursHeadlines(const v1::Evaluation& evaluation) {
  std::vector<std::string> candidates;
  std::map<std::pair<std::string, std::string>, double> values;
  for (const v1::Measurement& row : evaluation.measurements()) {
    if (row.slice_kind() != v1::Measurement::WHOLE || row.fold() > 0) continue;
    values[{row.candidate(), row.metric()}] = row.value();
    if (row.metric() == "times_exact") candidates.push_back(row.candidate());
  }
  if (candidates.empty()) return "";

  std::vector<Table::Column> columns = {{""}};
  std::vector<std::string> second_line = {"CANDIDATE"};
  for (const Headline& headline : kHeadlines) {
    columns.push_back({headline.above, Table::kRight});
    second_line.emplace_back(headline.below);
  }
  Table table(std::move(columns));
  table.Add(std::move(second_line));
  for (const std::string& candidate : candidates) {
    std::vector<std::string> cells = {candidate};
    for (const Headline& headline : kHeadlines) {
      const auto found = values.find({candidate, headline.metric});
      cells.push_back(found == values.end() ? "-" : Percent(found->second, 1));
    }
    table.Add(std::move(cells));
  }
  return absl::StrCat(
      "\n", table.Render(),
      "\nA day that is listed as open is judged by its first opening and its last closing.\n"
      "Closures are places that have closed for good, found at 85% precision.\n");
}

}  // namespace maitre::cli
