#include "plugins/features/term_extractor.h"

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace maitre::plugins {

std::vector<MaitreParameter> TermExtractor::Parameters(std::vector<MaitreParameter> own) {
  own.insert(
      own.end(),
      {sdk::Choice("count", "uses", "uses|reviews|share|once",
                   "Count every use of a term, the reviews that hold it, their share of the row's "
                   "reviews, or just 1."),
       sdk::Integer("min_rows", "3", 1, 1e9, "Keep terms that this many training rows hold."),
       sdk::Integer("max_terms", "200000", 1, 1e8, "Keep at most this many, the most common.")});
  return own;
}

TermExtractor::TermExtractor(const sdk::Settings& settings, bool stems)
    : stems_(stems),
      count_(settings.Text("count")),
      min_rows_(settings.Integer("min_rows")),
      max_terms_(settings.Integer("max_terms")) {}

void TermExtractor::Fit(const sdk::Call& call) {
  const MaitreCorpus& corpus = call.corpus();
  std::vector<std::vector<TermCount>> counted(call.rows().size());
  Count(call, nullptr,
        [&](size_t row, std::vector<TermCount> terms) { counted[row] = std::move(terms); });

  absl::flat_hash_map<Term, uint32_t> holders;
  for (const std::vector<TermCount>& terms : counted) {
    for (const TermCount& each : terms) ++holders[each.term];
  }
  struct Kept {
    uint32_t rows;
    uint64_t hash;
    Term term;
  };
  std::vector<Kept> kept;
  for (const auto& [term, rows] : holders) {
    if (rows >= min_rows_) kept.push_back({rows, HashOf(corpus, stems_, term), term});
  }
  // Common terms come first, so that the weights read most often lie together in memory.
  std::ranges::sort(kept, std::greater(),
                    [](const Kept& each) { return std::tie(each.rows, each.hash); });
  kept.resize(std::min(kept.size(), max_terms_));
  for (const Kept& each : kept) vocabulary_.Add(each.hash, NameOf(corpus, each.term));

  std::vector<std::vector<sdk::Entry>> entries(counted.size());
  call.ForRanges(counted.size(), [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row)
      entries[row] = Entries(corpus, call.rows()[row], std::exchange(counted[row], {}));
  });
  call.WriteSparse(entries, vocabulary_.size());
}

void TermExtractor::Apply(const sdk::Call& call) const {
  std::vector<std::vector<sdk::Entry>> entries(call.rows().size());
  Count(call, &vocabulary_, [&](size_t row, const std::vector<TermCount>& terms) {
    entries[row] = Entries(call.corpus(), call.rows()[row], terms);
  });
  call.WriteSparse(entries, vocabulary_.size());
}

void TermExtractor::Count(const sdk::Call& call, const Vocabulary* known,
                          const std::function<void(size_t, std::vector<TermCount>)>& take) const {
  const MaitreCorpus& corpus = call.corpus();
  const Reader read = ReaderFor(corpus);
  // A counter is as large as the corpus's word table, so there is just one for each thread.
  const size_t rows = call.rows().size();
  std::atomic<size_t> next = 0;
  call.ForEach(std::min<size_t>(call.threads(), rows), [&](size_t /*thread*/) {
    TermCounter counter(corpus, stems_, count_ == "uses", known);
    for (size_t row = next++; row < rows; row = next++) {
      for (const uint32_t review : sdk::ReviewsOf(call.rows()[row])) {
        counter.StartReview();
        read(corpus.reviews[review], counter);
      }
      take(row, counter.TakeRow());
    }
  });
}

std::vector<sdk::Entry> TermExtractor::Entries(const MaitreCorpus& corpus, const MaitreRow& row,
                                               const std::vector<TermCount>& terms) const {
  const bool once = count_ == "once";
  const float whole = count_ == "share" ? row.review_count : 1;
  std::vector<sdk::Entry> entries;
  entries.reserve(terms.size());
  for (const auto& [term, count] : terms) {
    if (const std::optional<uint32_t> column = vocabulary_.Find(HashOf(corpus, stems_, term))) {
      entries.push_back({*column, once ? 1 : count / whole});
    }
  }
  return entries;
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
