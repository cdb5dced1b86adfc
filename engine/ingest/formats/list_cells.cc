#include "engine/ingest/formats/list_cells.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace maitre {
namespace {

// Moves the quoted string at the front of `text` to `json`, in double quotes.
void MoveString(absl::string_view& text, std::string& json) {
  const absl::string_view quote = text.substr(0, 1);
  text.remove_prefix(1);
  json += '"';
  while (!text.empty()) {
    if (absl::ConsumePrefix(&text, quote)) {
      json += '"';
      return;
    }
    if (absl::ConsumePrefix(&text, "\\'")) {
      json += '\'';
    } else if (absl::ConsumePrefix(&text, "\\x")) {
      json += "\\u00";
    } else if (absl::ConsumePrefix(&text, "\\U")) {
      json += "\\ufffd";  // Python escapes only those of these characters that cannot be printed.
      text = absl::ClippedSubstr(text, 8);
    } else if (absl::ConsumePrefix(&text, "\"")) {
      json += "\\\"";
    } else {
      const absl::string_view next = text.substr(0, text.front() == '\\' ? 2 : 1);
      absl::StrAppend(&json, next);
      text.remove_prefix(next.size());
    }
  }
}

// Converts a list or dict, as Python prints it, to JSON.
std::string PythonToJson(absl::string_view text) {
  constexpr std::pair<absl::string_view, absl::string_view> kWords[] = {
      {"None", "null"},   {"nan", "null"}, {"True", "true"},
      {"False", "false"}, {"(", "["},      {")", "]"}};
  const auto is_next = [&](const auto& word) { return absl::StartsWith(text, word.first); };
  std::string json;
  while (!text.empty()) {
    if (absl::StartsWith(text, "u'") || absl::StartsWith(text, "u\"")) text.remove_prefix(1);
    if (text.front() == '\'' || text.front() == '"') {
      MoveString(text, json);
    } else if (const auto* word = std::ranges::find_if(kWords, is_next); word != std::end(kWords)) {
      absl::StrAppend(&json, word->second);
      text.remove_prefix(word->first.size());
    } else {
      json += text.front();
      text.remove_prefix(1);
    }
  }
  return json;
}

// Converts a PostgreSQL array to JSON. `text` is the part between the braces.
std::string PostgresToJson(absl::string_view text) {
  std::string json = "[";
  while (!(text = absl::StripLeadingAsciiWhitespace(text)).empty()) {
    if (text.front() == '"') {
      MoveString(text, json);
    } else if (absl::ConsumePrefix(&text, ",")) {
      json += ',';
    } else {
      const absl::string_view word = text.substr(0, text.find(','));
      absl::StrAppend(&json, "\"", word == "NULL" ? "" : absl::StripAsciiWhitespace(word), "\"");
      text.remove_prefix(word.size());
    }
  }
  return json + "]";
}

}  // namespace

bool LooksPacked(absl::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  return absl::StartsWith(text, "[") || absl::StartsWith(text, "{");
}

std::optional<Node> Unpack(absl::string_view text, JsonParser& parser) {
  if (!LooksPacked(text)) return std::nullopt;
  text = absl::StripAsciiWhitespace(text);
  Node value;
  const auto parses = [&](std::string json) { return parser.Parse(json, value).ok(); };
  if (parses(std::string(text)) || parses(PythonToJson(text))) return value;
  const bool braces = absl::ConsumePrefix(&text, "{") && absl::ConsumeSuffix(&text, "}");
  if (braces && parses(PostgresToJson(text))) return value;
  return std::nullopt;
}

}  // namespace maitre
