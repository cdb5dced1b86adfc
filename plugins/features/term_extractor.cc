#include "plugins/features/term_extractor.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace maitre::plugins {
namespace {

// Calls visit(term, how many rows hold it) for each term of some row.
template <typename Visit>
void ForDocumentFrequencies(const MaitreCorpus& corpus,
                            const std::vector<std::vector<TermCount>>& rows, const Visit& visit) {
  std::vector<uint32_t> of_words(corpus.word_count);
  absl::flat_hash_map<Term, uint32_t> of_phrases;
  for (const std::vector<TermCount>& terms : rows) {
    for (const auto& [term, count] : terms)
      ++(term.is_word() ? of_words[term.first] : of_phrases[term]);
  }
  for (uint32_t word = 0; word < of_words.size(); ++word) {
    if (of_words[word] > 0) visit(Term{word}, of_words[word]);
  }
  for (const auto& [term, row_count] : of_phrases) visit(term, row_count);
}

}  // namespace

std::vector<MaitreParameter> TermExtractor::Parameters(std::vector<MaitreParameter> own) {
  own.insert(
      own.end(),
      {sdk::Choice("count", "uses", "uses|reviews|share|once",
                   "The value of a term: its number of uses, the number of reviews that contain "
                   "it, the share of the row's reviews that contain it, or 1 if it occurs at all."),
       sdk::Integer("min_rows", "3", 1, 1e9,
                    "Keep only terms that occur in at least this many training rows."),
       sdk::Integer("max_terms", "200000", 1, 1e8,
                    "Keep at most this many terms, choosing those that occur in the most rows.")});
  return own;
}

TermExtractor::TermExtractor(const sdk::Settings& settings, bool stems)
    : stems_(stems),
      count_(settings.Text("count")),
      min_rows_(settings.Integer("min_rows")),
      max_terms_(settings.Integer("max_terms")) {}

void TermExtractor::Fit(const sdk::Call& call) {
  const MaitreCorpus& corpus = call.corpus();
  Counted counted = Count(call, nullptr);

  struct Kept {
    uint32_t rows;
    uint64_t hash;
    Term term;
  };
  std::vector<Kept> kept;
  ForDocumentFrequencies(corpus, counted, [&](const Term& term, uint32_t rows) {
    if (rows >= min_rows_) kept.push_back({rows, HashOf(corpus, stems_, term), term});
  });
  // Common terms come first, so that the weights read most often lie together in memory.
  std::ranges::sort(kept, std::greater(),
                    [](const Kept& each) { return std::tie(each.rows, each.hash); });
  kept.resize(std::min(kept.size(), max_terms_));
  for (const Kept& each : kept) vocabulary_.Add(each.hash, NameOf(corpus, each.term));

  Write(call, std::move(counted));
}

void TermExtractor::Apply(const sdk::Call& call) const {
  // Skipping unknown phrases while counting saves memory in a batch. For a single row, it is faster
  // to look them all up afterwards.
  Write(call, Count(call, call.rows().size() > 1 ? &vocabulary_ : nullptr));
}

TermExtractor::Counted TermExtractor::Count(const sdk::Call& call,
                                            const sdk::Vocabulary* known) const {
  const MaitreCorpus& corpus = call.corpus();
  const Reader read = ReaderFor(call);
  // A counter is as large as the corpus's word table, so there is just one for each thread.
  const size_t rows = call.rows().size();
  Counted counted(rows);
  std::atomic<size_t> next = 0;
  call.ForEach(std::min<size_t>(call.threads(), rows), [&](size_t /*thread*/) {
    TermCounter counter(corpus, stems_, count_ == "uses", known);
    for (size_t row = next++; row < rows; row = next++) {
      for (const uint32_t review : sdk::ReviewsOf(call.rows()[row])) {
        counter.StartReview();
        read(corpus.reviews[review], counter);
      }
      counted[row] = counter.TakeRow();
    }
  });
  return counted;
}

void TermExtractor::Write(const sdk::Call& call, Counted counted) const {
  const MaitreCorpus& corpus = call.corpus();
  // If terms outnumber the corpus's words, each word is looked up once, beforehand.
  size_t terms = 0;
  for (const std::vector<TermCount>& row : counted) terms += row.size();
  std::vector<uint32_t> of_words;
  if (terms > corpus.word_count)
    of_words = vocabulary_.ColumnsOf(corpus, stems_ ? &MaitreWord::stem_hash : &MaitreWord::hash);
  const auto is_at_hand = [&](const Term& term) {
    return term.is_column() || (term.is_word() && !of_words.empty());
  };

  std::vector<uint64_t> starts(counted.size() + 1);
  // To save a copy, each term's `first` is overwritten with its column.
  call.ForRanges(counted.size(), [&](size_t begin, size_t end) {
    std::vector<uint64_t> keys;  // Hashes, and then columns.
    for (size_t row = begin; row < end; ++row) {
      keys.resize(counted[row].size());
      uint64_t* key = keys.data();
      for (const auto& [term, count] : counted[row]) {
        if (!is_at_hand(term)) *key++ = HashOf(corpus, stems_, term);
      }
      vocabulary_.LookUp({keys.data(), key});
      key = keys.data();
      TermCount* kept = counted[row].data();
      for (const auto [term, count] : counted[row]) {
        const uint32_t column = !is_at_hand(term) ? *key++
                                : term.is_word()  ? of_words[term.first]
                                                  : term.first;
        *kept = {{column}, count};
        kept += column != sdk::Vocabulary::kUnknown;
      }
      counted[row].resize(kept - counted[row].data());
      starts[row + 1] = counted[row].size();
    }
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const MaitreBuffers out = call.Allocate(counted.size(), vocabulary_.size(), starts.back());
  std::ranges::copy(starts, out.starts);
  const bool once = count_ == "once";
  call.ForRanges(counted.size(), [&](size_t begin, size_t end) {
    for (size_t row = begin, at = starts[begin]; row < end; ++row) {
      const float whole = count_ == "share" ? call.rows()[row].review_count : 1;
      for (const auto& [term, count] : counted[row]) {
        out.indices[at] = term.first;
        out.values[at++] = once ? 1 : count / whole;
      }
    }
  });
}

std::string TermExtractor::NameOf(const MaitreCorpus& corpus, const Term& term) const {
  const auto field = stems_ ? &MaitreWord::stem_text : &MaitreWord::text;
  std::string name(sdk::TextOf(corpus.words[term.first].*field));
  for (const uint32_t word : {term.second, term.third}) {
    if (word != Term::kNone) name.append(" ").append(sdk::TextOf(corpus.words[word].*field));
  }
  return name;
}

}  // namespace maitre::plugins
