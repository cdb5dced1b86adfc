#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/failure.h"
#include "clients/cli/input.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

// About 25,000 words. A list is stored with each recipe that uses it.
constexpr size_t kLargestListBytes = 250'000;

std::string FromLatin1(absl::string_view text) {
  std::string utf8;
  for (const unsigned char byte : text) {
    if (byte >= 0x80) utf8 += static_cast<char>(0xC0 | byte >> 6);
    utf8 += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return utf8;
}

}  // namespace

std::string ReadWordList(const std::string& path) {
  Input input(path);
  const auto refusal = [&](const std::string& fault) {
    return Failure(ExitCode::kBadInput, absl::StrCat(input.name(), " ", fault));
  };
  std::string text = input.Read(kLargestListBytes);
  if (!input.Read(1).empty())
    throw refusal("is larger than a word list's limit of " + Bytes(kLargestListBytes));
  if (text.find('\0') != std::string::npos) throw refusal("must be saved as UTF-8 or Latin-1");
  if (!IsUtf8(text)) text = FromLatin1(text);
  std::vector<absl::string_view> words;
  for (const absl::string_view line :
       absl::StrSplit(absl::StripPrefix(text, "\uFEFF"), absl::ByAnyChar("\r\n"))) {
    const absl::string_view word = absl::StripAsciiWhitespace(line.substr(0, line.find(';')));
    if (!word.empty()) words.push_back(word);
  }
  if (words.empty()) throw refusal("has no words; write one a line");
  return absl::StrJoin(words, " ");
}

}  // namespace maitre::cli
