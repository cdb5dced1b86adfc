#include "engine/hours/statements/cues.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "engine/hours/statements/terms.h"
#include "maitre/hash.h"
#include "maitre/views.h"
#include "maitre/vocabulary.h"

namespace maitre::statements {
namespace {

using Texts = absl::Span<const absl::string_view>;

// Each of these has one bit in the byte of every language.
constexpr uint32_t kEach = 0x01010101;
constexpr uint32_t kVerb = kEach;           // "open"
constexpr uint32_t kWeakVerb = kEach << 1;  // "start"
constexpr uint32_t kEnough = kEach << 2;    // It needs no other cue: "closed", "24/7".
constexpr uint32_t kDay = kEach << 3;
constexpr uint32_t kShortDay = kEach << 4;   // "Sat"
constexpr uint32_t kDigits = kEach << 5;     // Also "noon".
constexpr uint32_t kOtherWhen = kEach << 6;  // "nine", "lunch"
constexpr uint32_t kMeal = kEach << 7;
static_assert(kLanguages <= 4);

// A sentence of at most this many words, such as "They were closed!", may take its day from the one
// before.
constexpr size_t kMaxSequelWords = 7;
constexpr size_t kMaxAbbreviationBytes = 4;

uint32_t BitsOf(const Phrases& phrases, size_t words) {
  switch (phrases.role) {
    case Role::kOpen:
    case Role::kClose:
      if ((phrases.value & (form::kFinal | form::kAgain)) != 0) return kEnough;
      if ((phrases.value & (form::kWeak | form::kLast)) != 0 || words > 1) return kWeakVerb;
      return kVerb;
    case Role::kHours:
      return kWeakVerb;
    case Role::kDays:
      if ((phrases.value & day_form::kShort) != 0) return kShortDay;
      return kDay;
    case Role::kNamedTime:
      return kDigits;
    case Role::kPeriod:
      return kOtherWhen | kMeal;
    case Role::kNumber:
    case Role::kAllHours:
    case Role::kForGood:
    case Role::kAnyMore:
    case Role::kNoLonger:
      return kOtherWhen;
    case Role::kNot:
      return (phrases.value & not_form::kNever) != 0 ? kOtherWhen : 0;
    default:
      return 0;
  }
}

// The cues that single words are, and those that are the last two words of a longer phrase. Its
// words alone are often common ones, as in "all week".
struct CueTable {
  CueTable() {
    ForEachPhrase([&](size_t language, const Phrases& phrases, Texts phrase) {
      Add(language, phrase, BitsOf(phrases, phrase.size()));
    });
    for (size_t language = 0; language < kLanguages; ++language) {
      for (const absl::string_view word : absl::StrSplit(LanguageAt(language).enough, ' '))
        Add(language, {word}, kEnough);
    }
  }

  void Add(size_t language, Texts phrase, uint32_t cues) {
    if (cues == 0) return;
    cues &= 0xffU << 8 * language;
    // A number is a cue of its own.
    if (std::ranges::any_of(phrase, [](auto word) { return absl::ascii_isdigit(word.front()); }) &&
        phrase.size() > 1) {
      return;
    }
    // The tokeniser drops marks, and keeps an elided letter with its word.
    std::vector<absl::string_view> kept(phrase.begin(), phrase.end());
    if (kept.size() > 1)
      std::erase_if(kept, [](absl::string_view word) { return word.size() == 1 && word != "a"; });
    if (kept.empty()) return;
    if (kept.size() == 1) {
      for (const uint16_t word : PositionsOf(kept.front())) words[word].alone |= cues;
      return;
    }
    for (const uint16_t first : PositionsOf(kept[kept.size() - 2])) {
      for (const uint16_t second : PositionsOf(kept.back())) {
        words[first].starts_pair = words[second].ends_pair = true;
        pairs[{first, second}] |= cues;
      }
    }
  }

  // The word's positions in `words`, as written and with no accents, which people leave out.
  std::array<uint16_t, 2> PositionsOf(absl::string_view written) {
    const auto position_of = [&](const std::string& text) -> uint16_t {
      if (columns.ColumnOf(sdk::Hash(text)) == sdk::Vocabulary::kUnknown) {
        columns.Add(sdk::Hash(text), {});
        words.push_back({.position = static_cast<uint16_t>(words.size())});
      }
      return columns.ColumnOf(sdk::Hash(text)) + 1;
    };
    return {position_of(std::string(written)), position_of(SplitWords(written).at(0).text)};
  }

  sdk::Vocabulary columns;
  std::vector<WordCues> words = {{}};  // Any other word, and then each column.
  absl::flat_hash_map<std::pair<uint16_t, uint16_t>, uint32_t> pairs;
};

const CueTable& Table() {
  static const CueTable& table = *new CueTable;
  return table;
}

// The languages that have any of these cues, as the lowest bit of their bytes.
constexpr uint32_t Languages(uint32_t bits, uint32_t cues) {
  constexpr uint32_t kLow = 0x7f7f7f7f;
  bits &= cues;
  return (((bits & kLow) + kLow) | bits) >> 7 & kEach;
}

}  // namespace

Cues::Cues(const MaitreCorpus& corpus) : words_(corpus.word_count) {
  const CueTable& table = Table();
  for (size_t id = 0; id < words_.size(); ++id) {
    const MaitreWord& word = corpus.words[id];
    words_[id] = table.words[table.columns.ColumnOf(word.hash) + 1];
    if (absl::ascii_isdigit(word.text.data[0])) words_[id].alone |= kDigits;
  }
}

uint32_t Cues::Of(std::span<const uint32_t> tokens) const {
  uint32_t cues = 0;
  WordCues before;
  for (const uint32_t token : tokens) {
    const WordCues word = words_[token];
    cues |= word.alone;
    if (before.starts_pair & word.ends_pair) {
      const auto pair = Table().pairs.find(std::pair(before.position, word.position));
      if (pair != Table().pairs.end()) cues |= pair->second;
    }
    before = word;
  }
  return cues;
}

void Cues::Find(const MaitreReview& review, bool visits,
                absl::FunctionRef<void(Passage)> found) const {
  const auto byte_of = [&](uint32_t sentence) -> uint32_t {
    return sentence < review.sentence_count ? review.sentences[sentence].first_byte
                                            : review.text.size;
  };
  // Whether the tokeniser took the full stop of "Mon. to Fri." or "11 a.m. - 9 p.m." for an end.
  const auto runs_on = [&](uint32_t sentence, uint32_t last_bits) {
    if (sentence + 1 == review.sentence_count) return false;
    const absl::string_view text(review.text.data, byte_of(sentence + 1));
    const size_t stop = text.find_last_of('.');
    if (stop == text.npos || stop < 2 || text.size() - stop > kMaxAbbreviationBytes) return false;
    const char next = review.text.data[text.size()];
    if ((last_bits & kDigits) != 0) return text[stop - 2] == '.' && absl::ascii_isdigit(next);
    size_t start = stop;
    while (start > 0 && absl::ascii_isalpha(text[start - 1])) --start;
    return stop - start <= kMaxAbbreviationBytes &&
           (!absl::ascii_isupper(next) ||
            (words_[sdk::TokensOf(review, sentence + 1).front()].alone & (kDay | kShortDay)) != 0);
  };
  bool follows_day = false;
  for (uint32_t sentence = 0; sentence < review.sentence_count; ++sentence) {
    uint32_t first = sentence;
    uint32_t bits = 0;
    for (;; ++sentence) {
      const std::span<const uint32_t> own = sdk::TokensOf(review, sentence);
      bits |= Of(own);
      const uint32_t last = own.empty() ? 0 : words_[own.back()].alone;
      if ((last & (kDay | kShortDay | kDigits)) == 0 || !runs_on(sentence, last)) break;
    }
    const std::span<const uint32_t> tokens(sdk::TokensOf(review, first).data(),
                                           std::to_address(sdk::TokensOf(review, sentence).end()));
    const auto has = [&](uint32_t cues) { return Languages(bits, cues); };
    const uint32_t when = has(kDay | kShortDay | kDigits | kOtherWhen);
    const auto has_range = [&] {
      return std::ranges::count_if(
                 tokens, [&](uint32_t id) { return (words_[id].alone & kDigits) != 0; }) > 1;
    };
    const bool is_sequel = follows_day && tokens.size() <= kMaxSequelWords && has(kVerb) != 0 &&
                           has(kDay | kDigits) == 0;
    const bool states =
        (has(kEnough) | (has(kVerb) & when) | (has(kWeakVerb) & has(kDay | kDigits))) != 0 ||
        is_sequel || ((has(kDay | kShortDay) & has(kDigits)) != 0 && has_range());
    follows_day = !states && has(kDay) != 0;
    first -= is_sequel;
    if (states || (visits && has(kDay | kDigits | kMeal) != 0))
      found({byte_of(first), byte_of(sentence + 1) - byte_of(first), !states});
  }
}

}  // namespace maitre::statements
