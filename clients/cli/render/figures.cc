#include "clients/cli/render/figures.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "clients/cli/render/measurements.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

constexpr absl::string_view kTuning = "tuning ";

// With more candidates, the errors on slices would bury the summary.
constexpr size_t kMostColumns = 8;

// An evaluation of where people go next has this baseline. Its summary keeps to these figures.
constexpr absl::string_view kPopularNearby = "popular lately nearby";
constexpr absl::string_view kMainOfNext[] = {
    "recall_at_20", "ndcg_at_20",    "recall_at_20_over_nearby", "recall_at_20_over_first", "auc",
    "log_loss",     "auc_over_first"};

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
      of_next_ |= row.candidate() == kPopularNearby;
    }
    for (const v1::Candidate& candidate : evaluation.candidates()) asked_.insert(candidate.name());
    for (const v1::Measurement& row : evaluation.measurements()) Sort(row);
    if (of_next_) unshown_.insert(unshown_.begin(), {"other metrics in \"all\" and \"history\""});
    if (candidates_.size() > kMostColumns) unshown_.push_back("slices such as " + slices_.front());
  }

  std::string Render(int id, int width) const {
    std::string text = RenderMeasurements(main_, width) + Errors(width) + Choices();
    if (unshown_.empty()) return text;
    return absl::StrCat(text, "\nAlso measured: ", absl::StrJoin(unshown_, ", "),
                        ".\nSee one with: maitre evaluations show ", id, " --show WORD\n");
  }

 private:
  void Sort(const v1::Measurement& row) {
    const std::string& slice = row.slice();
    if (absl::StartsWith(slice, kTuning)) {
      if (row.metric() == "chosen" && row.value() == 1) choices_.push_back(&row);
      Note(unshown_, "tuning");
    } else if (absl::StartsWith(slice, "winners ")) {
      Note(unshown_, "winners");
    } else if (absl::StartsWith(slice, "against ")) {
      Note(unshown_, slice);
    } else if (row.fold() > 0) {
      Note(unshown_, "folds");
    } else if (of_next_ && slice == "all") {
      if (absl::c_linear_search(kMainOfNext, row.metric())) *main_.add_measurements() = row;
    } else if (of_next_ && absl::StartsWith(slice, "history ")) {
      const bool shown = row.candidate() == kPopularNearby || asked_.contains(row.candidate());
      if (shown && absl::StartsWith(row.metric(), "recall_at_20")) *main_.add_measurements() = row;
    } else if (slice == "all" || swept_.contains(slice.substr(0, slice.find('=')))) {
      *main_.add_measurements() = row;
    } else if (row.has_x() || slice == "confusion") {
      Note(unshown_, slice);
    } else if (!with_error_.contains(slice)) {
      *main_.add_measurements() = row;
    } else if (row.metric() == "error") {
      errors_[{slice, row.candidate()}] = &row;
      Note(slices_, slice);
      Note(candidates_, row.candidate());
    }
  }

  // Slices by candidates, in as many tables as the width takes.
  std::string Errors(int width) const {
    if (candidates_.size() > kMostColumns) return "";
    std::string text;
    for (absl::Span<const std::string> rest = candidates_; !rest.empty();) {
      size_t count = rest.size();
      while (count > 1 && ErrorTable(rest.first(count)).width() > width) --count;
      absl::StrAppend(&text, "\n", ErrorTable(rest.first(count)).Render());
      rest.remove_prefix(count);
    }
    return text;
  }

  Table ErrorTable(absl::Span<const std::string> candidates) const {
    std::vector<Table::Column> columns = {{"ERROR ON"}, {"N", Table::kRight}};
    for (const std::string& name : candidates) columns.push_back({name, Table::kRight});
    Table table(std::move(columns));
    for (const std::string& slice : slices_) {
      std::vector<std::string> cells = {slice, ""};
      for (const std::string& name : candidates) {
        const auto found = errors_.find({slice, name});
        cells.push_back(found == errors_.end() ? "" : Percent(found->second->value(), 1));
        if (found != errors_.end()) cells[1] = Count(found->second->n());
      }
      table.Add(std::move(cells));
    }
    return table;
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

  bool of_next_ = false;
  std::set<std::string> asked_;
  std::set<std::string> swept_;
  std::set<std::string> with_error_;
  v1::Evaluation main_;
  std::vector<std::string> slices_;
  std::vector<std::string> candidates_;
  std::map<std::pair<std::string, std::string>, const v1::Measurement*> errors_;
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
