#include "engine/ingest/xlsx/number_format.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/time/civil_time.h"

namespace maitre::xlsx {
namespace {

constexpr int64_t kDaySeconds = 24 * 60 * 60;
constexpr double kDaysToYear10000 = 2'958'466;
constexpr int kKeptDigits = 15;  // A spreadsheet keeps and shows this many digits of a number.
constexpr double kFirstRounded = 1e15;
constexpr size_t kLongestCode = 255;  // Excel's limit.

// A format's code without what it shows literally, and without colours, locales and conditions.
struct Symbols {
  std::string text;  // In lower case. Literal dashes and spaces stay, and other literals are '?'.
  bool elapsed = false;  // Whether it has a part such as [h], which counts past a day.
};

Symbols SymbolsOf(absl::string_view code) {
  Symbols symbols;
  const auto add_literal = [&](absl::string_view literal) {
    for (const char each : literal) symbols.text += each == '-' || each == ' ' ? each : '?';
  };
  while (!code.empty()) {
    const char first = code.front();
    code.remove_prefix(1);
    if (first == '"' || first == '[') {
      const absl::string_view inner = code.substr(0, code.find(first == '"' ? '"' : ']'));
      code = absl::ClippedSubstr(code, inner.size() + 1);
      if (first == '"') {
        add_literal(inner);
      } else if (!inner.empty() && inner.find_first_not_of("hHmMsS") == inner.npos) {
        symbols.elapsed = true;
      }
    } else if (first == '\\' || first == '_' || first == '*') {
      // These take the next character: to show it, to leave room for it, or to fill the cell.
      if (first == '\\') add_literal(code.substr(0, 1));
      code = absl::ClippedSubstr(code, 1);
    } else {
      symbols.text += absl::ascii_tolower(first);
    }
  }
  return symbols;
}

bool IsPadding(absl::string_view section) {
  return absl::StartsWith(section, "00") && absl::EndsWith(section, "0") &&
         section.find_first_not_of("0- ") == section.npos;
}

// Puts digits in the places of a pattern's last zeros. Any that are left over go in front.
std::string Pad(std::string digits, std::string pattern) {
  for (auto place = pattern.rbegin(); place != pattern.rend() && !digits.empty(); ++place) {
    if (*place != '0') continue;
    *place = digits.back();
    digits.pop_back();
  }
  return digits + pattern;
}

std::string WriteClock(int64_t seconds) {
  std::string clock = absl::StrFormat("%02d:%02d", seconds / 3600, seconds / 60 % 60);
  if (seconds % 60 != 0) absl::StrAppendFormat(&clock, ":%02d", seconds % 60);
  return clock;
}

std::string WriteDate(int64_t seconds, DateSystem dates) {
  // The system of 1900 counts a 29 February that the year did not have, as its day 60.
  const absl::CivilDay day_zero = dates == DateSystem::k1904   ? absl::CivilDay(1904, 1, 1)
                                  : seconds < 61 * kDaySeconds ? absl::CivilDay(1899, 12, 31)
                                                               : absl::CivilDay(1899, 12, 30);
  const absl::CivilDay day = day_zero + seconds / kDaySeconds;
  std::string date = absl::StrFormat("%04d-%02d-%02d", day.year(), day.month(), day.day());
  if (seconds % kDaySeconds != 0) absl::StrAppend(&date, " ", WriteClock(seconds % kDaySeconds));
  return date;
}

std::string WriteNumber(double number) {
  if (std::abs(number) >= kFirstRounded) return absl::StrFormat("%.*E", kKeptDigits - 1, number);
  char digits[32];
  const std::to_chars_result written =
      std::to_chars(digits, std::end(digits), number, std::chars_format::general, kKeptDigits);
  return {digits, written.ptr};
}

}  // namespace

NumberFormat NumberFormat::FromCode(absl::string_view code) {
  const Symbols symbols = SymbolsOf(code.substr(0, kLongestCode));
  const std::vector<std::string> sections = absl::StrSplit(symbols.text, ';');
  const auto has_any = [&](const char* letters) {
    return sections.front().find_first_of(letters) != std::string::npos;
  };
  if (symbols.elapsed) return NumberFormat(Kind::kDuration);
  if (has_any("dy")) return NumberFormat(Kind::kDate);
  if (has_any("hs")) return NumberFormat(Kind::kTime);
  if (has_any("m")) return NumberFormat(Kind::kDate);

  // Later sections are for negative numbers, zero and text, unless the first has a condition.
  NumberFormat format;
  for (const std::string& section : sections) {
    if (!IsPadding(section)) break;
    format.paddings_.push_back(section);
    if (!absl::StartsWith(code, "[<")) break;
  }
  return format;
}

NumberFormat NumberFormat::BuiltIn(int id) {
  const auto within = [&](int first, int last) { return id >= first && id <= last; };
  // Those from 27 to 36 and from 50 to 58 are East Asian, and those from 71 to 81 are Thai.
  if (id == 46 || id == 79) return NumberFormat(Kind::kDuration);
  if (within(18, 21) || within(32, 33) || id == 45 || id == 47 || within(75, 76) || id == 78 ||
      id == 80) {
    return NumberFormat(Kind::kTime);
  }
  if (within(14, 22) || within(27, 36) || within(50, 58) || within(71, 81)) {
    return NumberFormat(Kind::kDate);
  }
  return {};
}

std::string NumberFormat::Write(double number, DateSystem dates) const {
  if (kind_ != Kind::kNumber && number >= 0 && number < kDaysToYear10000) {
    const int64_t seconds = std::llround(number * kDaySeconds);
    // A time that is typed as 24:00 or 26:00 is stored as a day and more, whatever its format.
    if (kind_ == Kind::kDuration || number < (kind_ == Kind::kTime ? 2 : 1)) {
      return WriteClock(seconds);
    }
    return kind_ == Kind::kTime ? WriteClock(seconds % kDaySeconds) : WriteDate(seconds, dates);
  }
  const std::string digits = WriteNumber(number);
  if (paddings_.empty() || !std::ranges::all_of(digits, absl::ascii_isdigit)) return digits;
  const auto has_room = [&](const std::string& pattern) {
    return std::ranges::count(pattern, '0') >= std::ssize(digits);
  };
  return Pad(digits, *std::find_if(paddings_.begin(), paddings_.end() - 1, has_room));
}

}  // namespace maitre::xlsx
