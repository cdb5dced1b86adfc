#include "engine/ingest/values/dates.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/formats/node.h"

namespace maitre {
namespace {

// Takes the parts of a date from the front of its text. A part that is required and missing is
// remembered, so that callers check once, at the end.
class Scanner {
 public:
  explicit Scanner(absl::string_view text) : rest_(text) {}

  bool Take(absl::string_view word) {
    if (!absl::StartsWithIgnoreCase(rest_, word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  void Require(bool condition) { failed_ |= !condition; }

  size_t DigitsAhead() const {
    size_t count = 0;
    while (count < rest_.size() && absl::ascii_isdigit(rest_[count])) ++count;
    return count;
  }
  void SkipDigits() { rest_.remove_prefix(DigitsAhead()); }

  // The value of between `fewest` and `most` digits.
  int Number(size_t fewest, size_t most) {
    const size_t count = std::min(DigitsAhead(), most);
    Require(count >= fewest);
    int value = 0;
    for (const char digit : rest_.substr(0, count)) value = 10 * value + (digit - '0');
    rest_.remove_prefix(count);
    return value;
  }

  bool succeeded() const { return !failed_ && rest_.empty(); }

 private:
  absl::string_view rest_;
  bool failed_ = false;
};

// Seconds east of UTC of "Z", "UTC", "+00", "-0700" or "-07:00", or of no zone at all.
int ScanZone(Scanner& scanner) {
  const int sign = scanner.Take("+") ? 1 : scanner.Take("-") ? -1 : 0;
  if (sign == 0) {
    if (!scanner.Take("Z")) scanner.Take("UTC");
    return 0;
  }
  const int hours = scanner.Number(2, 2);
  const int minutes = scanner.Take(":") || scanner.DigitsAhead() > 0 ? scanner.Number(2, 2) : 0;
  scanner.Require(hours < 24 && minutes < 60);
  return sign * (3600 * hours + 60 * minutes);
}

// Seconds after midnight UTC of the time, if any, that follows a date.
int ScanTime(Scanner& scanner) {
  if (!scanner.Take("T") && !scanner.Take(" ")) return 0;
  int hour = scanner.Number(1, 2);
  scanner.Require(scanner.Take(":"));
  const int minute = scanner.Number(2, 2);
  const int second = scanner.Take(":") ? scanner.Number(2, 2) : 0;
  if (scanner.Take(".") || scanner.Take(",")) scanner.SkipDigits();
  scanner.Take(" ");
  if (const bool afternoon = scanner.Take("PM"); afternoon || scanner.Take("AM")) {
    scanner.Require(hour <= 12);
    hour = hour % 12 + (afternoon ? 12 : 0);
  }
  scanner.Require(hour < 24 && minute < 60 && second <= 60);
  return 3600 * hour + 60 * minute + second - ScanZone(scanner);
}

// A count of seconds, milliseconds, microseconds or nanoseconds since 1970. From 1973 to 5138 their
// ranges do not overlap.
std::optional<int64_t> ParseEpoch(absl::string_view text) {
  constexpr double kFewestSeconds = 1e8;
  double count = 0;
  if (!absl::SimpleAtod(text, &count) || !(count >= kFewestSeconds)) return std::nullopt;
  for (const double per_second : {1.0, 1e3, 1e6, 1e9}) {
    if (count < 1000 * kFewestSeconds * per_second) return static_cast<int64_t>(count / per_second);
  }
  return std::nullopt;
}

std::optional<int64_t> ParseWithMonthName(absl::string_view text) {
  const size_t colon = text.find(':');
  const absl::string_view date =
      text.substr(0, colon == absl::string_view::npos ? colon : text.rfind(' ', colon));
  Scanner rest(text.substr(date.size()));
  const int seconds = ScanTime(rest);
  if (!rest.succeeded()) return std::nullopt;
  for (const char* format : {"%d-%b-%y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"}) {
    absl::Time time;
    if (absl::ParseTime(format, date, &time, nullptr)) return absl::ToUnixSeconds(time) + seconds;
  }
  return std::nullopt;
}

}  // namespace

std::optional<int64_t> ParseAge(absl::string_view text) {
  constexpr int64_t kDay = 86'400;
  constexpr std::pair<absl::string_view, int64_t> kUnits[] = {
      {"second", 1},      {"minute", 60},       {"hour", 3600},      {"day", kDay},
      {"week", 7 * kDay}, {"month", 30 * kDay}, {"year", 365 * kDay}};
  Scanner scanner(text);
  scanner.Take("Edited ");
  const int count = scanner.Take("an") || scanner.Take("a") ? 1 : scanner.Number(1, 3);
  scanner.Take(" ");
  for (const auto& [unit, seconds] : kUnits) {
    if (!scanner.Take(unit)) continue;
    scanner.Take("s");
    if (scanner.Take(" ago") && scanner.succeeded()) return count * seconds;
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<int64_t>> DateParser::Parse(absl::string_view text) {
  Scanner scanner(text);
  const size_t digits = scanner.DigitsAhead();
  int year = 0;
  int month = 0;
  int day = 0;
  bool short_year = false;
  if (digits > 8) {
    if (const std::optional<int64_t> seconds = ParseEpoch(text)) return seconds;
  } else if (digits >= 4) {
    year = scanner.Number(4, 4);
    const absl::string_view separator = digits == 8 ? "" : text.substr(4, 1);
    scanner.Require(absl::StrContains("-/.", separator) && scanner.Take(separator));
    month = scanner.Number(1, 2);
    scanner.Require(scanner.Take(separator));
    day = scanner.Number(1, 2);
  } else if (digits > 0) {
    month = scanner.Number(1, 2);
    const absl::string_view separator = text.substr(digits, 1);
    scanner.Require(absl::StrContains("-/.", separator) && scanner.Take(separator));
    day = scanner.Number(1, 2);
    scanner.Require(scanner.Take(separator));
    short_year = scanner.DigitsAhead() == 2;
    year = short_year ? scanner.Number(2, 2) : scanner.Number(4, 4);
    if (short_year) year += year < 69 ? 2000 : 1900;  // POSIX's rule for two-digit years.
  }
  const int time = ScanTime(scanner);

  const bool either_way = digits < 4 && month <= 12 && day <= 12;
  const bool day_first = digits < 4 && (either_way ? order_ == v1::DAY_FIRST : month > 12);
  if (day_first) std::swap(month, day);
  const absl::CivilDay date(year, month, day);
  if (!scanner.succeeded() || date.month() != month || date.day() != day) {
    if (const std::optional<int64_t> seconds = ParseWithMonthName(text)) return seconds;
    const bool counts_days = digits == 5 && ParseNumber(text);
    return BadInput(
        "the date ", Quoted(text), " cannot be read; ",
        counts_days ? "it seems to be a spreadsheet's count of days, so format its column as dates"
                    : "write it as 2016-03-09 or 2016-03-09 14:02:11");
  }

  if (either_way && month != day && !settled()) return std::nullopt;
  // "16/03/09" may also have its year first, so it settles nothing.
  if (short_year && day_first && !settled()) return std::nullopt;
  if (digits < 4 && !either_way) {
    const v1::DateOrder shown = day_first ? v1::DAY_FIRST : v1::MONTH_FIRST;
    if (settled() && order_ != shown) {
      return BadInput("the date ", Quoted(text), " has the ", day_first ? "day" : "month",
                      " first, unlike earlier dates or the stated order; give all dates one order");
    }
    order_ = shown;
  }
  return absl::CivilSecond(date) - absl::CivilSecond(1970) + time;
}

}  // namespace maitre
