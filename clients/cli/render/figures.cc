#include "clients/cli/render/figures.h"

#include <algorithm>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "clients/cli/render/measurements.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

constexpr absl::string_view kTuning = "tuning ";

// A long pipeline would leave no room for figures.
constexpr int kNameWidth = 28;

void Note(std::vector<std::string>& names, const std::string& name) {
  if (!absl::c_linear_search(names, name)) names.push_back(name);
}

class Summary {
 public:
  explicit Summary(const v1::Evaluation& evaluation) {
    for (const v1::Sweep& sweep : evaluation.study().sweeps())
      swept_.insert("by " + sweep.parameter());
    for (const v1::Measurement& row : evaluation.measurements()) {
      if (row.metric() == "error") with_error_.insert(row.slice());
    }
    for (const v1::Measurement& row : evaluation.measurements()) Sort(row);
  }

  std::string Render(int id, int width) const {
    std::string text = RenderMeasurements(main_, width) + Errors(width) + Choices();
    if (unshown_.empty()) return text;
    return absl::StrCat(text, "\nFor every figure, or for ", absl::StrJoin(unshown_, ", "),
                        ":\n  maitre evaluations show ", id, " --details | --show WORD\n");
  }

 private:
  void Sort(const v1::Measurement& row) {
    const std::string& slice = row.slice();
    if (absl::StartsWith(slice, kTuning)) {
      if (row.metric() == "chosen" && row.value() == 1) choices_.push_back(&row);
      Note(unshown_, "tuning");
    } else if (row.fold() > 0) {
      Note(unshown_, "folds");
    } else if (slice == "all" || swept_.contains(slice.substr(0, slice.find('=')))) {
      *main_.add_measurements() = row;
    } else if (row.has_x() || slice == "confusion") {
      Note(unshown_, slice);
    } else if (!with_error_.contains(slice)) {
      *main_.add_measurements() = row;
    } else if (row.metric() == "error") {
      errors_.push_back(&row);
    }
  }

  // Slices by candidates, if the candidates fit side by side.
  std::string Errors(int width) const {
    std::vector<std::string> slices;
    std::vector<std::string> candidates;
    for (const v1::Measurement* row : errors_) {
      Note(slices, row->slice());
      Note(candidates, row->candidate());
    }
    if (slices.empty()) return "";
    std::vector<Table::Column> columns = {{"ERROR ON"}, {"N", Table::kRight}};
    for (const std::string& name : candidates)
      columns.push_back({Truncate(name, kNameWidth), Table::kRight});
    Table table(columns);
    for (const std::string& slice : slices) {
      std::vector<std::string> cells(columns.size());
      cells[0] = slice;
      for (const v1::Measurement* row : errors_) {
        if (row->slice() != slice) continue;
        cells[1] = Count(row->n());
        cells[2 + absl::c_find(candidates, row->candidate()) - candidates.begin()] =
            Percent(row->value(), 1);
      }
      table.Add(std::move(cells));
    }
    if (table.width() <= width) return "\n" + table.Render();
    return absl::StrCat("\nToo wide to show here: ", absl::StrJoin(slices, "; "), ".\n");
  }

  std::string Choices() const {
    std::vector<std::pair<std::string, std::string>> lines;
    for (const v1::Measurement* row : choices_) {
      const std::string who =
          row->candidate() + (row->fold() > 0 ? absl::StrCat(", fold ", row->fold()) : "");
      const std::string what = absl::StrCat(absl::StripPrefix(row->slice(), kTuning),
                                            row->has_x() ? absl::StrCat("=", row->x()) : "");
      if (!lines.empty() && lines.back().first == who && row->has_x()) {
        absl::StrAppend(&lines.back().second, ", ", what);
      } else {
        lines.emplace_back(who, what);
      }
    }
    if (lines.empty()) return "";
    Table table({{"CANDIDATE"}, {"TUNING CHOSE"}});
    for (const auto& [who, what] : lines) table.Add({who, what});
    return "\n" + table.Render();
  }

  std::set<std::string> swept_;
  std::set<std::string> with_error_;
  v1::Evaluation main_;
  std::vector<const v1::Measurement*> errors_;
  std::vector<const v1::Measurement*> choices_;
  std::vector<std::string> unshown_;
};

}  // namespace

std::string RenderFigures(const v1::Evaluation& evaluation, int width,
                          const std::vector<std::string>& wanted) {
  if (wanted.empty()) return Summary(evaluation).Render(evaluation.id(), width);
  v1::Evaluation chosen;
  for (const v1::Measurement& row : evaluation.measurements()) {
    const std::string name = row.slice() + (row.fold() > 0 ? " folds" : "");
    if (std::ranges::any_of(wanted,
                            [&](const auto& word) { return absl::StrContains(name, word); }))
      *chosen.add_measurements() = row;
  }
  if (!chosen.measurements().empty()) return RenderMeasurements(chosen, width);
  return "\nNo slice or curve has such a name. To see them all, use --details.\n";
}

}  // namespace maitre::cli
