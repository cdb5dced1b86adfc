#include "clients/cli/render/figures.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "clients/cli/render/hours_headlines.h"
#include "clients/cli/render/measurements.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

using M = v1::Measurement;

// With more candidates than this, the summary leaves out its table of errors by slice.
constexpr size_t kMostColumns = 8;

// Only an evaluation of taste by time has this baseline. Its summary shows just these metrics.
constexpr absl::string_view kPopularNearby = "popular lately nearby";
constexpr absl::string_view kMainByTime[] = {
    "recall_at_20", "ndcg_at_20",    "recall_at_20_over_nearby", "recall_at_20_over_first", "auc",
    "log_loss",     "auc_over_first"};

void AddOnce(std::vector<std::string>& names, const std::string& name) {
  if (!absl::c_linear_search(names, name)) names.push_back(name);
}

class Summary {
 public:
  explicit Summary(const v1::Evaluation& evaluation) {
    for (const v1::Sweep& sweep : evaluation.study().sweeps()) swept_.insert(sweep.parameter());
    for (const v1::Measurement& row : evaluation.measurements()) {
      if (row.metric() == "error") with_error_.insert(row.slice());
      by_time_ |= row.candidate() == kPopularNearby;
    }
    for (const v1::Candidate& candidate : evaluation.candidates()) asked_.insert(candidate.name());
    for (const v1::Measurement& row : evaluation.measurements()) Place(row);
    if (by_time_) unshown_.insert(unshown_.begin(), {"other metrics in \"all\" and \"history\""});
    if (candidates_.size() > kMostColumns) unshown_.push_back("slices such as " + slices_.front());
  }

  std::string Render(int id, int width) const {
    std::string text =
        RenderHoursHeadlines(main_) + RenderMeasurements(main_, width) + Errors(width) + Choices();
    if (unshown_.empty()) return text;
    return absl::StrCat(text, "\nAlso measured: ", absl::StrJoin(unshown_, ", "),
                        ".\nSee one with: maitre evaluations show ", id, " --show WORD\n");
  }

 private:
  // Decides where in the summary a measurement goes, or lists it as not shown.
  void Place(const v1::Measurement& row) {
    const std::string& slice = row.slice();
    const M::SliceKind kind = row.slice_kind();
    if (kind == M::TUNING) {
      if (row.metric() == "chosen" && row.value() == 1) choices_.push_back(&row);
      AddOnce(unshown_, "tuning");
    } else if (kind == M::WINNERS) {
      AddOnce(unshown_, "winners");
    } else if (kind == M::COMPARISON) {
      AddOnce(unshown_, slice);
    } else if (row.fold() > 0) {
      AddOnce(unshown_, "folds");
    } else if (by_time_ && kind == M::WHOLE) {
      if (absl::c_linear_search(kMainByTime, row.metric())) *main_.add_measurements() = row;
    } else if (by_time_ && kind == M::HISTORY) {
      const bool shown = row.candidate() == kPopularNearby || asked_.contains(row.candidate());
      if (shown && absl::StartsWith(row.metric(), "recall_at_20")) *main_.add_measurements() = row;
    } else if (kind == M::WHOLE || (kind == M::CURVE && swept_.contains(row.subject()))) {
      *main_.add_measurements() = row;
    } else if (kind == M::CURVE || kind == M::CONFUSION) {
      AddOnce(unshown_, slice);
    } else if (!with_error_.contains(slice)) {
      *main_.add_measurements() = row;
    } else if (row.metric() == "error") {
      errors_[{slice, row.candidate()}] = &row;
      AddOnce(slices_, slice);
      AddOnce(candidates_, row.candidate());
    }
  }

  // The error of each candidate on each slice, split into several tables if one is too wide.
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
      const std::string value = row->has_x() ? absl::StrCat(row->x()) : row->setting();
      const std::string what = row->subject() + (value.empty() ? "" : "=" + value);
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

  bool by_time_ = false;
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
