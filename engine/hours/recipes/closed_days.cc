#include "engine/hours/recipes/closed_days.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "engine/hours/decoding/decoder.h"
#include "maitre/views.h"

namespace maitre {
namespace {

// The seven labels for closed days are repeated this often, so that they weigh about as much as the
// hours that they stand for. A view that learns only the principal components of its labels would
// otherwise lose them.
constexpr int kCopies = 8;
constexpr int kHoursPerPart = 4;  // Of the outline of a day.

using ByDay = std::array<float, Week::kDays>;

template <typename Values>
float Mean(const Values& values) {
  return std::reduce(values.begin(), values.end()) / values.size();
}

// The columns of one restaurant's seven rows.
std::vector<ByDay> ColumnsOf(const FirstStage& stage, uint32_t row) {
  std::vector<ByDay> columns;
  const auto add = [&](const auto& value_on) {
    ByDay& column = columns.emplace_back();
    for (int day = 0; day < Week::kDays; ++day) column[day] = value_on(day);
  };
  const auto add_with_mean = [&](const auto& value_on) {
    add(value_on);
    add([mean = Mean(columns.back())](int) { return mean; });
  };
  for (const Block* view : stage.views)
    add_with_mean([&](int day) { return view->Row(row)[ClosedColumn(day)]; });
  for (int first = 0; first < Week::kHoursPerDay; first += kHoursPerPart) {
    add([&](int day) {
      const std::array scores = WorkingDay(stage.views.front()->Row(row), day);
      return Mean(absl::MakeSpan(scores).subspan(first, kHoursPerPart));
    });
  }
  add([&](int) { return std::log1p(stage.restaurants[row].review_count); });
  for (int each = 0; each < Week::kDays; ++each) add([&](int day) { return day == each; });
  for (const MaitreBlock& clue : stage.clues) {
    const sdk::BlockRow entries = sdk::RowOf(clue, row);
    if (IsByHour(clue)) {
      for (size_t first = 0; first < entries.size; first += Week::kHours) {
        add_with_mean([&](int day) {
          return Mean(WorkingDay({entries.values + first, Week::kHours}, day));
        });
      }
      continue;
    }
    const size_t first = columns.size();
    columns.resize(first + clue.columns);
    for (size_t i = 0; i < entries.size; ++i)
      columns[first + entries.column(i)].fill(entries.values[i]);
  }
  return columns;
}

}  // namespace

Labels SplitLabels(const Labels& weeks) {
  Labels split = {Block::Dense(weeks.rows(), Week::kHours + kCopies * Week::kDays)};
  for (size_t row = 0; row < weeks.rows(); ++row) {
    const absl::Span<const float> listed = weeks.values.Row(row);
    const absl::Span<float> labels = split.values.Row(row);
    std::ranges::copy(listed, labels.begin());
    std::array<int, Week::kHoursPerDay> votes = {};  // Open days less closed ones, at each hour.
    for (int day = 0; day < Week::kDays; ++day) {
      const std::optional<uint32_t> pattern = PatternOf(listed, day);
      // A day that is partly unknown is still open if any of its known hours is.
      const bool open = std::ranges::count(WorkingDay(listed, day), 1) > 0;
      for (int copy = 0; copy < kCopies; ++copy)
        labels[ClosedColumn(day) + copy * Week::kDays] = open ? 0 : pattern ? 1 : NAN;
      for (int hour = 0; open && pattern && hour < Week::kHoursPerDay; ++hour)
        votes[hour] += (*pattern >> hour & 1) != 0 ? 1 : -1;
    }
    for (int day = 0; day < Week::kDays; ++day) {
      for (int hour = 0; labels[ClosedColumn(day)] == 1 && hour < Week::kHoursPerDay; ++hour)
        labels[WorkingHour(day, hour)] = votes[hour] > 0;
    }
  }
  return split;
}

Block DayTable(const FirstStage& stage, absl::Span<const uint32_t> chosen) {
  Block table;
  for (size_t i = 0; i < chosen.size(); ++i) {
    const std::vector<ByDay> columns = ColumnsOf(stage, chosen[i]);
    if (i == 0) table = Block::Dense(chosen.size() * Week::kDays, columns.size());
    for (int day = 0; day < Week::kDays; ++day) {
      std::ranges::transform(columns, table.Row(i * Week::kDays + day).begin(),
                             [&](const ByDay& column) { return column[day]; });
    }
  }
  return table;
}

}  // namespace maitre
