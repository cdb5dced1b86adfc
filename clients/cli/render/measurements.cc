#include "clients/cli/render/measurements.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

std::string Figure(const v1::Measurement& measurement) {
  if (measurement.unit() == v1::Measurement::FLAG) return measurement.value() == 1 ? "yes" : "";
  if (measurement.unit() == v1::Measurement::COUNT)
    return absl::StrFormat("%4.0f", measurement.value());
  const bool share = measurement.unit() == v1::Measurement::SHARE;
  const auto number = [&](double value) {
    return share ? absl::StrFormat("%.1f", 100 * value) : absl::StrFormat("%.3f", value);
  };
  std::string figure = absl::StrFormat("%5s", number(measurement.value()) + (share ? "%" : ""));
  if (measurement.has_low() && measurement.has_high()) {
    absl::StrAppend(&figure, " [", number(measurement.low()), ", ", number(measurement.high()),
                    "]");
  }
  return figure;
}

// The part of the test data that a figure is about. Empty for the whole.
std::string Part(const v1::Measurement& measurement) {
  std::vector<std::string> words;
  if (measurement.slice_kind() != v1::Measurement::WHOLE) words.push_back(measurement.slice());
  if (measurement.fold() > 0) words.push_back(absl::StrCat("fold ", measurement.fold()));
  if (measurement.has_x()) words.push_back(absl::StrCat("x=", measurement.x()));
  return absl::StrJoin(words, ", ");
}

// Measurements, arranged by part, candidate and metric.
class Pivot {
 public:
  void Add(const v1::Measurement& measurement) {
    const Row row = {Index(parts_, Part(measurement)), Index(candidates_, measurement.candidate())};
    rows_[row][Index(metrics_, measurement.metric())] = &measurement;
  }

  std::string Render(int width) const {
    std::string text;
    for (size_t first = 0, end = 0; first < metrics_.size(); first = end) {
      Table table = TableOf(first, ++end);
      for (; end < metrics_.size(); ++end) {
        Table wider = TableOf(first, end + 1);
        if (wider.width() > width) break;
        table = std::move(wider);
      }
      absl::StrAppend(&text, "\n", table.Render());
    }
    return text;
  }

 private:
  using Row = std::pair<size_t, size_t>;  // A part and a candidate.

  static size_t Index(std::vector<std::string>& names, const std::string& name) {
    const size_t index = std::ranges::find(names, name) - names.begin();
    if (index == names.size()) names.push_back(name);
    return index;
  }

  // The table of metrics [first, end).
  Table TableOf(size_t first, size_t end) const {
    std::vector<Table::Column> columns = {{"SLICE"}, {"CANDIDATE"}, {"N", Table::kRight}};
    for (size_t metric = first; metric < end; ++metric) {
      columns.push_back({absl::AsciiStrToUpper(metrics_[metric])});
    }

    Table table(std::move(columns));
    std::set<size_t> named_parts;
    for (const auto& [row, by_metric] : rows_) {
      std::vector<std::string> cells;
      std::set<int> counts;
      for (size_t metric = first; metric < end; ++metric) {
        const auto found = by_metric.find(metric);
        cells.push_back(found == by_metric.end() ? "" : Figure(*found->second));
        if (found != by_metric.end()) counts.insert(found->second->n());
      }
      if (counts.empty()) continue;
      std::string count = Count(*counts.begin());
      if (counts.size() > 1) absl::StrAppend(&count, "-", Count(*counts.rbegin()));
      const auto [part, candidate] = row;
      const std::string slice = named_parts.insert(part).second ? parts_[part] : "";
      cells.insert(cells.begin(), {slice, candidates_[candidate], count});
      table.Add(std::move(cells));
    }
    if (parts_.front().empty()) table.Hide("SLICE");
    return table;
  }

  std::vector<std::string> parts_;
  std::vector<std::string> candidates_;
  std::vector<std::string> metrics_;
  std::map<Row, std::map<size_t, const v1::Measurement*>> rows_;
};

}  // namespace

std::string RenderMeasurements(const v1::Evaluation& evaluation, int width) {
  // In an evaluation by time, a baseline gives either lists or chances of liking. Two tables, one
  // for each, avoid a single one that is half empty.
  const bool by_time = std::ranges::any_of(evaluation.measurements(), [](const auto& row) {
    return row.metric() == "recall_at_20_over_nearby";
  });
  Pivot lists;
  Pivot whole;
  Pivot parts;
  Pivot grids;
  for (const v1::Measurement& measurement : evaluation.measurements()) {
    Pivot& sliced = measurement.slice_kind() == v1::Measurement::GRID ? grids : parts;
    Pivot& unsliced = by_time && absl::StrContains(measurement.metric(), "_at_20") ? lists : whole;
    (Part(measurement).empty() ? unsliced : sliced).Add(measurement);
  }
  const bool intervals = std::ranges::any_of(evaluation.measurements(), &v1::Measurement::has_low);
  return absl::StrCat(lists.Render(width), whole.Render(width), parts.Render(width),
                      grids.Render(width),
                      intervals ? "\nBrackets hold 95% confidence intervals.\n" : "");
}

}  // namespace maitre::cli
