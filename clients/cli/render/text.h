// Text as a terminal shows it, and numbers as people read them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "google/protobuf/timestamp.pb.h"

namespace maitre::cli {

bool IsUtf8(absl::string_view text);

// Makes text safe to print on one line of a terminal. Line breaks and tabs become spaces; other
// control characters, changes of writing direction and bytes that are not UTF-8 become U+FFFD.
std::string Printable(absl::string_view text);

// The same, but with each "\n" kept.
std::string PrintableLines(absl::string_view text);

// The columns that the text takes once it is printable: two for 寿, none for a combining accent.
int Width(absl::string_view text);

// Printable, and cut short with "…" if it is wider than `width`.
std::string Truncate(absl::string_view text, int width);

// Printable, with spaces after it up to `width`.
std::string Pad(absl::string_view text, int width);

std::string Repeat(absl::string_view text, int times);

// Joins the parts that are not empty, and makes them printable.
std::string JoinPresent(std::vector<std::string> parts, absl::string_view separator);

// "12,345".
std::string Count(int64_t count);
// "1 review" or "12,345 reviews".
std::string Count(int64_t count, absl::string_view noun);
// "12.3%" for 0.123 with one decimal.
std::string Percent(double share, int decimals = 0);
// "62%" for a probability of 0.62. It never rounds to certainty: the ends are "<1%" and ">99%".
std::string Chance(double probability);
// 0.05 for "5%" or "0.05". Nothing unless it is from 0 to 1.
std::optional<float> ParseShare(absl::string_view text);
// "812 B" or "1.5 MB".
std::string Bytes(int64_t bytes);
// "4.2 s" or "3 min 20 s".
std::string Elapsed(const google::protobuf::Timestamp& from, const google::protobuf::Timestamp& to);
// "2024-05-17 14:03", in the local time zone.
std::string LocalTime(const google::protobuf::Timestamp& time);

}  // namespace maitre::cli
