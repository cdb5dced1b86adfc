#include <algorithm>

#include "engine/text/tokeniser.h"
#include "tests/fuzz/fuzz.h"

namespace maitre {

void Fuzz(absl::string_view input) {
  Tokeniser tokeniser(input.size());
  tokeniser.Add(input);
  const Tokens once = tokeniser.result();
  for (uint32_t id = 0; id < once.words.size(); ++id)
    Require(!once.words[id].empty(), "no word is empty");
  for (const uint32_t token : once.tokens) Require(token < once.words.size(), "a token is a word");
  for (const MaitreSentence& sentence : once.sentences) {
    Require(sentence.first_token < once.tokens.size() && sentence.first_byte < input.size(),
            "a sentence starts within its text");
  }

  tokeniser.Add(input);
  const std::vector<uint32_t>& twice = tokeniser.result().tokens;
  Require(std::equal(once.tokens.begin(), once.tokens.end(),
                     twice.begin() + std::ssize(once.tokens), twice.end()),
          "known words give the same tokens");
}

}  // namespace maitre
