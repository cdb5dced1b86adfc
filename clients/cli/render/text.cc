#include "clients/cli/render/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"

namespace maitre::cli {
namespace {

constexpr int32_t kNotUtf8 = -1;

struct Character {
  absl::string_view bytes;
  int32_t code;
};

// Takes one character, or one byte that is not UTF-8, off the front of `text`.
Character Take(absl::string_view& text) {
  int32_t code = kNotUtf8;
  const auto size =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  const Character character = {text.substr(0, size > 0 ? size : 1), size > 0 ? code : kNotUtf8};
  text.remove_prefix(character.bytes.size());
  return character;
}

Character TakePrintable(absl::string_view& text) {
  const Character character = Take(text);
  const int32_t code = character.code;
  if (code >= ' ' && code <= '~') return character;
  if ((code >= '\t' && code <= '\r') || code == 0x2028 || code == 0x2029) return {" ", ' '};
  const bool changes_direction =
      (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  if (code == kNotUtf8 || changes_direction || utf8proc_category(code) == UTF8PROC_CATEGORY_CC) {
    return {"\uFFFD", 0xFFFD};
  }
  return character;
}

absl::Time ToTime(const google::protobuf::Timestamp& time) {
  return absl::FromUnixSeconds(time.seconds()) + absl::Nanoseconds(time.nanos());
}

}  // namespace

bool IsUtf8(absl::string_view text) {
  while (!text.empty()) {
    if (Take(text).code == kNotUtf8) return false;
  }
  return true;
}

std::string Printable(absl::string_view text) {
  const size_t plain = std::ranges::find_if_not(text, absl::ascii_isprint) - text.begin();
  std::string printable(text.substr(0, plain));
  text.remove_prefix(plain);
  while (!text.empty()) absl::StrAppend(&printable, TakePrintable(text).bytes);
  return printable;
}

std::string PrintableLines(absl::string_view text) {
  std::vector<std::string> lines;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) lines.push_back(Printable(line));
  return absl::StrJoin(lines, "\n");
}

int Width(absl::string_view text) {
  int width = 0;
  while (!text.empty()) width += utf8proc_charwidth(TakePrintable(text).code);
  return width;
}

std::string Truncate(absl::string_view text, int width) {
  if (Width(text) <= width) return Printable(text);
  std::string kept;
  for (int room = width - 1; !text.empty();) {
    const Character character = TakePrintable(text);
    room -= utf8proc_charwidth(character.code);
    if (room < 0) break;
    absl::StrAppend(&kept, character.bytes);
  }
  return kept + "…";
}

std::string Pad(absl::string_view text, int width) {
  return Printable(text) + Repeat(" ", width - Width(text));
}

std::string Repeat(absl::string_view text, int times) {
  std::string repeated;
  for (int i = 0; i < times; ++i) absl::StrAppend(&repeated, text);
  return repeated;
}

std::string JoinPresent(std::vector<std::string> parts, absl::string_view separator) {
  std::erase(parts, "");
  return Printable(absl::StrJoin(parts, separator));
}

std::string Count(int64_t count) {
  if (count < 1000) return absl::StrCat(count);
  return absl::StrFormat("%s,%03d", Count(count / 1000), count % 1000);
}

std::string Count(int64_t count, absl::string_view noun) {
  const char* plural = absl::EndsWith(noun, "s") ? "es" : "s";
  return absl::StrCat(Count(count), " ", noun, count == 1 ? "" : plural);
}

std::string Percent(double share, int decimals) {
  return absl::StrFormat("%.*f%%", decimals, 100 * share);
}

std::string Chance(double probability) {
  return probability < 0.01 ? "<1%" : probability > 0.99 ? ">99%" : Percent(probability);
}

std::optional<float> ParseShare(absl::string_view text) {
  const double whole = absl::ConsumeSuffix(&text, "%") ? 100 : 1;
  double part = 0;
  if (!absl::SimpleAtod(text, &part) || !(0 <= part && part <= whole)) return std::nullopt;
  return part / whole;
}

std::string Bytes(int64_t bytes) {
  if (bytes < 1000) return absl::StrCat(bytes, " B");
  double amount = static_cast<double>(bytes) / 1000;
  const char* prefix = "kMGTPE";
  for (; amount >= 999.95; amount /= 1000) ++prefix;
  return absl::StrFormat("%.1f %cB", amount, *prefix);
}

std::string Elapsed(const google::protobuf::Timestamp& from,
                    const google::protobuf::Timestamp& to) {
  const absl::Duration time = ToTime(to) - ToTime(from);
  const int64_t seconds = absl::ToInt64Seconds(time);
  if (seconds < 60) return absl::StrFormat("%.1f s", absl::ToDoubleSeconds(time));
  return absl::StrFormat("%d min %d s", seconds / 60, seconds % 60);
}

std::string LocalTime(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%d %H:%M", ToTime(time), absl::LocalTimeZone());
}

}  // namespace maitre::cli
