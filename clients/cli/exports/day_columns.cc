#include "clients/cli/exports/day_columns.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/render/days.h"

namespace maitre::cli {
namespace {

constexpr const char* kColumns[] = {"right", "closed", "opens", "closes"};

}  // namespace

std::string DayColumn(int day, const char* what) {
  return absl::StrCat(absl::AsciiStrToLower(kDayNames[day]), "_", what);
}

void AppendEstimateHeader(int day, std::vector<std::string>& cells) {
  for (const char* what : kColumns) cells.push_back(DayColumn(day, what));
}

void AppendEstimate(const DayEstimates& days, int day, std::string (*format_chance)(float),
                    std::vector<std::string>& cells) {
  if (day >= days.size()) return cells.resize(cells.size() + std::size(kColumns));
  const v1::DayEstimate& estimate = days[day];
  cells.insert(cells.end(),
               {estimate.has_right_probability() ? format_chance(estimate.right_probability()) : "",
                format_chance(estimate.closed_probability()), RangeText(estimate.opens()),
                RangeText(estimate.closes())});
}

}  // namespace maitre::cli
