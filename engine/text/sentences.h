#pragma once

#include <cstdint>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/text/tokeniser.h"

namespace maitre {

struct TokenisedSentence {
  absl::string_view text;             // As written, with no space around it.
  absl::Span<const uint32_t> tokens;  // Valid until the tokeniser is given more.
};

// Adds a text to a tokeniser, and gives its sentences.
inline std::vector<TokenisedSentence> AddSentences(Tokeniser& tokeniser, absl::string_view text) {
  const Tokens& read = tokeniser.result();
  const size_t first_token = read.tokens.size();
  const size_t first_sentence = read.sentences.size();
  tokeniser.Add(text);
  const auto tokens = absl::MakeSpan(read.tokens).subspan(first_token);
  const MaitreSentence end = {static_cast<uint32_t>(tokens.size()),
                              static_cast<uint32_t>(text.size())};
  std::vector<TokenisedSentence> sentences;
  for (size_t i = first_sentence; i < read.sentences.size(); ++i) {
    const MaitreSentence start = read.sentences[i];
    const MaitreSentence next = i + 1 < read.sentences.size() ? read.sentences[i + 1] : end;
    sentences.push_back({absl::StripAsciiWhitespace(
                             text.substr(start.first_byte, next.first_byte - start.first_byte)),
                         tokens.subspan(start.first_token, next.first_token - start.first_token)});
  }
  return sentences;
}

}  // namespace maitre
