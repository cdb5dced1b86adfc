#include "engine/hours/statements/terms.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace maitre::statements {
namespace {

using Texts = absl::Span<const absl::string_view>;

// The same in every language. A comma cannot be written in a table.
constexpr std::pair<absl::string_view, Role> kPunctuation[] = {
    {",", Role::kComma}, {"-", Role::kDash},  {"?", Role::kQuestionMark}, {".", Role::kBreak},
    {";", Role::kBreak}, {"!", Role::kBreak}, {"(", Role::kBreak},        {")", Role::kBreak},
    {"[", Role::kBreak}, {"]", Role::kBreak}};

// Calls `visit` with `chosen` followed by one choice from each of `places`.
void ForEachChoice(Texts places, std::vector<absl::string_view>& chosen,
                   absl::FunctionRef<void(Texts)> visit) {
  if (places.empty()) return visit(chosen);
  for (const absl::string_view choice : absl::StrSplit(places.front(), '|')) {
    chosen.push_back(choice);
    ForEachChoice(places.subspan(1), chosen, visit);
    chosen.pop_back();
  }
}

// The phrases of all languages, as a trie over words. Node i is the root of language i.
class Dictionary {
 public:
  Dictionary() : meanings_(kLanguages) {
    for (size_t language = 0; language < kLanguages; ++language) {
      for (const auto& [mark, role] : kPunctuation) Add(language, {role, 0, mark}, {mark});
    }
    ForEachPhrase([&](size_t language, const Phrases& phrases, Texts words) {
      Add(language, phrases, words);
    });
  }

  Sentence Find(absl::Span<const Word> words) const {
    absl::InlinedVector<int, 64> ids;
    std::array<size_t, kLanguages> letters = {};
    for (const Word& word : words) {
      const auto found = entries_.find(word.text);
      ids.push_back(found == entries_.end() ? -1 : found->second.id);
      if (found == entries_.end() || word.hour) continue;
      for (size_t i = 0; i < kLanguages; ++i)
        letters[i] += (found->second.languages >> i & 1) * word.text.size();
    }
    const int root = std::ranges::max_element(letters) - letters.begin();
    Sentence sentence = {&LanguageAt(root)};
    sentence.terms.reserve(words.size());
    for (size_t at = 0; at < words.size();) {
      Term& term = sentence.terms.emplace_back(Unlisted(words[at], *sentence.language));
      int node = root;
      for (size_t next = at++; next < words.size() && ids[next] >= 0; ++next) {
        const auto child = children_.find(std::pair(node, ids[next]));
        if (child == children_.end()) break;
        node = child->second;
        if (meanings_[node].role == Role::kWord) continue;
        term.role = meanings_[node].role;
        term.value = meanings_[node].value;
        at = next + 1;
      }
    }
    return sentence;
  }

 private:
  struct Entry {
    int id;
    unsigned languages = 0;  // A bit for each whose table has the word.
  };

  struct Meaning {
    Role role = Role::kWord;
    int value = 0;
  };

  static Term Unlisted(const Word& word, const Language& language) {
    if (word.hour) return {Role::kNumber, *word.hour, &word};
    const bool adverb = word.text.size() > language.adverb_ending.size() + 2 &&
                        absl::EndsWith(word.text, language.adverb_ending);
    return {adverb ? Role::kFiller : Role::kWord, 0, &word};
  }

  void Add(size_t language, const Phrases& phrases, Texts words) {
    int node = language;
    for (const absl::string_view written : words) {
      const Entry unused = {static_cast<int>(entries_.size())};
      Entry& entry = entries_.try_emplace(SplitWords(written).at(0).text, unused).first->second;
      entry.languages |= 1U << language;
      node = children_.try_emplace(std::pair(node, entry.id), meanings_.size()).first->second;
      if (node == std::ssize(meanings_)) meanings_.emplace_back();
    }
    if (meanings_[node].role == Role::kWord) meanings_[node] = {phrases.role, phrases.value};
  }

  absl::flat_hash_map<std::string, Entry> entries_;
  absl::flat_hash_map<std::pair<int, int>, int> children_;  // By node and word id.
  std::vector<Meaning> meanings_;                           // By node.
};

}  // namespace

Sentence FindTerms(absl::Span<const Word> words) {
  static const Dictionary& dictionary = *new Dictionary;
  return dictionary.Find(words);
}

const Language& LanguageAt(size_t position) {
  // The first wins a tie.
  static const std::array<Language, kLanguages> languages = {English(), Spanish(), French(),
                                                             German()};
  return languages[position];
}

void ForEachPhrase(absl::FunctionRef<void(size_t, const Phrases&, Texts)> visit) {
  std::vector<absl::string_view> chosen;
  for (size_t language = 0; language < kLanguages; ++language) {
    for (const Phrases& phrases : LanguageAt(language).phrases) {
      for (const absl::string_view phrase : absl::StrSplit(phrases.text, ',')) {
        const std::vector<absl::string_view> places =
            absl::StrSplit(phrase, ' ', absl::SkipEmpty());
        ForEachChoice(places, chosen, [&](Texts words) { visit(language, phrases, words); });
      }
    }
  }
}

}  // namespace maitre::statements
