#include "clients/cli/dashed_ids.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace maitre::cli {
namespace {

constexpr char kEscape = '\x1f';

// Longer than any option, so that "--limit5" and "--JSON" are reported as mistakes.
constexpr size_t kShortestIdWithTwoDashes = 16;

bool IsDashedId(const std::string& word) {
  const auto in_id = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  const auto in_no_option = [](char c) { return absl::ascii_isupper(c) || absl::ascii_isdigit(c); };
  return word.starts_with('-') && std::ranges::all_of(word, in_id) &&
         std::ranges::any_of(word, in_no_option) &&
         word.size() >= (word.starts_with("--") ? kShortestIdWithTwoDashes : 3);
}

}  // namespace

std::vector<std::string> EscapeDashedIds(const std::vector<std::string>& words) {
  std::vector<std::string> escaped;
  bool options_ended = false;
  for (const std::string& word : words) {
    if (word == "--" && !options_ended) {
      options_ended = true;
    } else {
      escaped.push_back(options_ended || IsDashedId(word) ? kEscape + word : word);
    }
  }
  return escaped;
}

std::string Unescape(std::string text) {
  std::erase(text, kEscape);
  return text;
}

}  // namespace maitre::cli
