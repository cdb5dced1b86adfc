#include "engine/hours/recipes/hour_table.h"

#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/hours/decoding/decoder.h"
#include "engine/parallel.h"
#include "engine/records/week.h"
#include "maitre/views.h"

namespace maitre {
namespace {

constexpr std::array kNeighbours = {-2, -1, 1, 2};
constexpr size_t kColumnsPerView = 3;
// The table has 168 rows for each restaurant, so wide features belong in a view.
constexpr size_t kMaxClues = 256;

// Fills one restaurant's 168 rows, a column at a time.
class Columns {
 public:
  Columns(float* rows, size_t width) : next_(rows), width_(width) {}

  // value_at(working day, hour of that day, hour of the week).
  template <typename ValueAt>
  void Add(const ValueAt& value_at) {
    for (int day = 0; day < Week::kDays; ++day) {
      for (int hour = 0; hour < Week::kHoursPerDay; ++hour) {
        const int at = WorkingHour(day, hour);
        next_[at * width_] = value_at(day, hour, at);
      }
    }
    ++next_;
  }

  void AddView(absl::Span<const float> scores) {
    std::array<float, Week::kDays> by_day = {};
    std::array<float, Week::kHoursPerDay> by_hour = {};
    Add([&](int day, int hour, int at) {
      by_day[day] += scores[at] / Week::kHoursPerDay;
      by_hour[hour] += scores[at] / Week::kDays;
      return scores[at];
    });
    Add([&](int day, int, int) { return by_day[day]; });
    Add([&](int, int hour, int) { return by_hour[hour]; });
  }

  void AddClue(const MaitreBlock& clue, size_t row) {
    const sdk::BlockRow entries = sdk::RowOf(clue, row);
    if (IsByHour(clue)) {
      for (size_t first = 0; first < entries.size; first += Week::kHours) {
        Add([&](int, int, int at) { return entries.values[first + at]; });
      }
      return;
    }
    std::vector<float> values(clue.columns);
    for (size_t i = 0; i < entries.size; ++i) values[entries.column(i)] = entries.values[i];
    for (const float value : values) Add([&](int, int, int) { return value; });
  }

 private:
  float* next_;
  size_t width_;
};

// One-hot columns for the working day and for the hour of that day.
Block OneHotTimes(size_t restaurants) {
  const uint32_t rows = restaurants * Week::kHours;
  Block one_hot = {rows, Week::kDays + Week::kHoursPerDay, std::vector<uint64_t>(rows + 1),
                   std::vector<uint32_t>(2 * rows), std::vector<float>(2 * rows, 1)};
  for (size_t first = 0; first < rows; first += Week::kHours) {
    for (int day = 0; day < Week::kDays; ++day) {
      for (int hour = 0; hour < Week::kHoursPerDay; ++hour) {
        const size_t row = first + WorkingHour(day, hour);
        one_hot.indices[2 * row] = day;
        one_hot.indices[2 * row + 1] = Week::kDays + hour;
        one_hot.starts[row + 1] = 2 * (row + 1);
      }
    }
  }
  return one_hot;
}

}  // namespace

bool IsByHour(const MaitreBlock& clue) {
  return clue.starts == nullptr && clue.columns % Week::kHours == 0;
}

absl::StatusOr<HourTable> HourTable::Of(const FirstStage& stage,
                                        absl::Span<const uint32_t> chosen) {
  size_t clue_columns = 0;
  for (const MaitreBlock& clue : stage.clues)
    clue_columns += IsByHour(clue) ? clue.columns / Week::kHours : clue.columns;
  if (clue_columns > kMaxClues) {
    return absl::InvalidArgumentError(
        absl::StrCat("slot \"clues\" gives ", clue_columns, " values for each hour, and may give ",
                     kMaxClues, "; put wide features in \"views\", with a classifier"));
  }
  Block table =
      Block::Dense(chosen.size() * Week::kHours,
                   kColumnsPerView * stage.views.size() + kNeighbours.size() + 1 + clue_columns);
  ParallelFor(chosen.size(), [&](size_t i) {
    const size_t row = chosen[i];
    Columns columns(table.Row(i * Week::kHours).data(), table.columns);
    for (const Block* view : stage.views) columns.AddView(view->Row(row));
    for (const int shift : kNeighbours) {
      columns.Add([&](int, int, int at) {
        return stage.views.front()->Row(row)[(at + shift + Week::kHours) % Week::kHours];
      });
    }
    const float reviews = std::log1p(stage.restaurants[row].review_count);
    columns.Add([&](int, int, int) { return reviews; });
    for (const MaitreBlock& clue : stage.clues) columns.AddClue(clue, row);
  });
  return HourTable{std::move(table), OneHotTimes(chosen.size())};
}

}  // namespace maitre
