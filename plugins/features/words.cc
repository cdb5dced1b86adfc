#include <stdexcept>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "maitre/plugin.h"
#include "plugins/features/features.h"
#include "plugins/features/stop_words.h"
#include "plugins/features/term_extractor.h"

namespace maitre::plugins {
namespace {

// For each word, the id of the first that is spelled the same. The two differ where reviews in two
// languages share a spelling.
std::vector<uint32_t> FirstOfEachSpelling(const MaitreCorpus& corpus) {
  absl::flat_hash_map<uint64_t, uint32_t, std::identity> firsts(corpus.word_count);
  std::vector<uint32_t> ids(corpus.word_count);
  for (uint32_t id = 0; id < ids.size(); ++id)
    ids[id] = firsts.try_emplace(corpus.words[id].hash, id).first->second;
  return ids;
}

class Words : public TermExtractor {
 public:
  static sdk::Description Describe() {
    return {
        .name = "words",
        .kind = MAITRE_EXTRACTOR,
        .help = "A bag of words, with n-grams on request. An n-gram never spans two sentences.",
        .parameters = Parameters(
            {sdk::Choice(
                 "stem", "porter", "porter|none",
                 "Whether to merge the forms of a word: by Porter's stemmer in English, and by "
                 "Snowball's in other languages."),
             sdk::Choice("stop", "english", "english|none", "The list of stop words to drop."),
             sdk::Integer("ngrams", "1", 1, 3,
                          "The longest n-gram: 2 adds bigrams, and 3 also adds trigrams."),
             sdk::Integer("shortest", "1", 1, 3,
                          "The shortest n-gram: 2 leaves out single words.")}),
        .abilities = MAITRE_IGNORES_RAW_TEXT,
    };
  }

  explicit Words(const sdk::Settings& settings)
      : TermExtractor(settings, settings.Text("stem") == "porter"),
        drop_stop_words_(settings.Text("stop") == "english"),
        shortest_(settings.Integer("shortest")),
        longest_(settings.Integer("ngrams")) {
    if (shortest_ > longest_) throw std::invalid_argument("shortest must not be above ngrams");
  }

 private:
  Reader ReaderFor(const sdk::Call& call) const override {
    const MaitreCorpus& corpus = call.corpus();
    std::vector<uint32_t> spellings =
        stems() ? std::vector<uint32_t>() : FirstOfEachSpelling(corpus);
    PerWordCache ids(call,
                     [this, &corpus, spellings = std::move(spellings)](uint32_t id) -> uint32_t {
                       const MaitreWord& word = corpus.words[id];
                       if (drop_stop_words_ && IsStopWord(word.hash)) return corpus.word_count;
                       return stems() ? word.stem : spellings[id];
                     });
    return [this, ids = std::move(ids)](const MaitreReview& review, TermCounter& counter) {
      if (shortest_ == 1) counter.AddWords(sdk::TokensOf(review), ids);
      if (longest_ == 1) return;
      for (uint32_t sentence = 0; sentence < review.sentence_count; ++sentence) {
        AddRuns(sdk::TokensOf(review, sentence), ids, counter);
      }
    };
  }

  void AddRuns(std::span<const uint32_t> sentence, const PerWordCache& ids,
               TermCounter& counter) const {
    uint32_t last = Term::kNone;
    uint32_t before_last = Term::kNone;
    for (const uint32_t token : sentence) {
      const uint32_t word = ids[token];
      if (word == ids.size()) continue;
      if (shortest_ <= 2 && last != Term::kNone) counter.Add({last, word});
      if (longest_ == 3 && before_last != Term::kNone) counter.Add({before_last, last, word});
      before_last = std::exchange(last, word);
    }
  }

  bool drop_stop_words_;
  int shortest_;
  int longest_;
};

}  // namespace

const MaitreComponent* WordsComponent() { return sdk::Export<Words>(); }

}  // namespace maitre::plugins
