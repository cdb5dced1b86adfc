// Few reviews say when their writer came, but those that do show what the other words imply:
// "pancakes" goes with breakfast, and "karaoke" with two in the morning. This needs no labels, so
// it learns from a hundred times as many examples as there are restaurants with hours.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_split.h"
#include "maitre/plugin.h"
#include "maitre/vocabulary.h"
#include "plugins/algebra/bfloat16_matrix.h"
#include "plugins/algebra/products.h"
#include "plugins/algebra/vectorised.h"
#include "plugins/features/features.h"

namespace maitre::plugins {
namespace {

// The stems that mark each occasion.
constexpr std::array kOccasions = {
    // Meals, and parts of the day.
    "breakfast", "brunch", "lunch lunchtim", "dinner supper", "morn", "afternoon", "evening",
    "night tonight", "late", "24hour",
    // Days and times.
    "weekdai", "weekend", "mondai", "fridai", "saturdai", "sundai", "5am 6am 7am", "8am 9am",
    "10am 11am", "12pm 1pm", "2pm 3pm", "4pm 5pm", "6pm 7pm 8pm", "9pm 10pm", "11pm 12am",
    "1am 2am 3am 4am", "open", "close",
    // Kinds of outing.
    "coffe", "quick", "work", "drive", "deliveri", "buffet", "famili", "kid", "date", "reserv",
    "wine", "happi", "beer", "bar bartend", "dj", "drunk hangov",
    // Kinds of place.
    "hotel", "mall", "chain", "owner"};
constexpr size_t kWidth = kOccasions.size();
static_assert(kWidth <= 64);

// These three were chosen by leave-one-out error on Yelp reviews, which is flat around them.
constexpr uint32_t kMinUses = 20;
constexpr double kPriorCount = 5;   // Pulls a rare word's lift towards none.
constexpr float kPriorWords = 100;  // Pulls a row of few words towards zero.

// The most tasks that count in parallel. Each needs its own table of counts.
constexpr size_t kMaxParts = 8;

// Reads reviews as sets of vocabulary columns.
class Reader {
 public:
  Reader(const MaitreCorpus& corpus, const std::vector<uint32_t>& columns, size_t column_count)
      : corpus_(corpus), columns_(columns), last_review_(column_count + 1) {}

  // Valid until the next call.
  std::span<const uint32_t> Read(uint32_t review) {
    const std::span<const uint32_t> tokens = sdk::TokensOf(corpus_.reviews[review]);
    distinct_.resize(std::max(distinct_.size(), tokens.size()));
    const uint32_t stamp = ++stamp_;
    last_review_.back() = stamp;  // The column of unknown words always counts as seen.
    size_t count = 0;
    for (const uint32_t token : tokens) {
      const uint32_t column = distinct_[count] = columns_[token];
      count += std::exchange(last_review_[column], stamp) != stamp;
    }
    return {distinct_.data(), count};
  }

 private:
  const MaitreCorpus& corpus_;
  const std::vector<uint32_t>& columns_;
  std::vector<uint32_t> last_review_;
  std::vector<uint32_t> distinct_;
  uint32_t stamp_ = 0;
};

// A count for each occasion.
struct alignas(64) OccasionCounts {
  std::array<uint32_t, kWidth> of;
};

MAITRE_VECTORISED void AddToEach(const OccasionCounts& added, std::span<const uint32_t> words,
                                 OccasionCounts* sums) {
  const OccasionCounts marks = added;  // A local copy, which can stay in registers.
  for (const uint32_t word : words) {
#pragma GCC unroll 48
    for (size_t i = 0; i < kWidth; ++i) sums[word].of[i] += marks.of[i];
  }
}

// For each word: the number of reviews of each occasion that contain it, and the total length of
// all reviews that contain it. The counts are integers, so the order of adding does not matter.
struct Cooccurrences {
  explicit Cooccurrences(size_t words) : counts(words), lengths(words) {}

  void Add(std::span<const uint32_t> words, uint64_t occasions) {
    total_length += words.size();
    for (const uint32_t word : words) lengths[word] += words.size();
    OccasionCounts marks = {};
    for (; occasions != 0; occasions &= occasions - 1) {
      const int occasion = std::countr_zero(occasions);
      ++reviews[occasion];
      marks.of[occasion] = 1;
    }
    AddToEach(marks, words, counts.data());
  }

  void Add(const Cooccurrences& more) {
    const auto add = [](auto& sums, const auto& terms) {
      std::ranges::transform(sums, terms, sums.begin(), std::plus());
    };
    for (size_t word = 0; word < counts.size(); ++word) add(counts[word].of, more.counts[word].of);
    add(lengths, more.lengths);
    add(reviews, more.reviews);
    total_length += more.total_length;
  }

  // The log of the ratio of the observed count to the count that the reviews' lengths alone would
  // predict.
  float Lift(size_t word, size_t occasion) const {
    const double expected = 1.0 * lengths[word] * reviews[occasion] / total_length;
    return std::log((counts[word].of[occasion] + kPriorCount) / (expected + kPriorCount));
  }

  std::vector<OccasionCounts> counts;
  std::vector<uint64_t> lengths;
  std::array<uint64_t, kWidth> reviews = {};
  uint64_t total_length = 0;
};

class Occasions : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "occasions",
        .kind = MAITRE_EXTRACTOR,
        .help =
            "How strongly a row's words are associated with each of 48 occasions, such as "
            "breakfast or 2am.",
        .abilities = MAITRE_IGNORES_RAW_TEXT,
    };
  }

  void Fit(const sdk::Call& call) override {
    ChooseWords(call);
    std::vector<uint64_t> marks(vocabulary_.size());
    for (size_t occasion = 0; occasion < kWidth; ++occasion) {
      for (const absl::string_view stem : absl::StrSplit(kOccasions[occasion], ' ')) {
        if (const auto column = vocabulary_.Find(sdk::Hash({stem.data(), stem.size()})))
          marks[*column] |= uint64_t{1} << occasion;
      }
    }
    const std::vector<uint32_t> columns = ColumnsOf(call.corpus());
    std::vector<Cooccurrences> parts(std::min<size_t>(call.threads(), kMaxParts),
                                     Cooccurrences(vocabulary_.size()));
    call.ForEach(parts.size(), [&](size_t part) {
      Reader reader(call.corpus(), columns, vocabulary_.size());
      for (size_t row = part; row < call.rows().size(); row += parts.size()) {
        for (const uint32_t review : sdk::ReviewsOf(call.rows()[row])) {
          const std::span<const uint32_t> words = reader.Read(review);
          uint64_t occasions = 0;
          for (const uint32_t word : words) occasions |= marks[word];
          parts[part].Add(words, occasions);
        }
      }
    });
    for (size_t part = 1; part < parts.size(); ++part) parts.front().Add(parts[part]);
    std::vector<float> lifts(vocabulary_.size() * kWidth);
    for (size_t at = 0; at < lifts.size(); ++at)
      lifts[at] = parts.front().Lift(at / kWidth, at % kWidth);
    lifts_ = Bfloat16Matrix(lifts.data(), vocabulary_.size(), kWidth);
  }

  void Apply(const sdk::Call& call) const override {
    const std::span<float> out = call.WriteDense(call.rows().size(), kWidth);
    const std::vector<uint32_t> columns = ColumnsOf(call.corpus());
    call.ForRanges(call.rows().size(), [&](size_t begin, size_t end) {
      Reader reader(call.corpus(), columns, vocabulary_.size());
      std::vector<uint32_t> counts(vocabulary_.size());
      SparseMatrix row_words;
      for (size_t row = begin; row < end; ++row) {
        row_words.Clear();
        float total = kPriorWords;
        for (const uint32_t review : sdk::ReviewsOf(call.rows()[row])) {
          const std::span<const uint32_t> words = reader.Read(review);
          total += words.size();
          size_t count = row_words.indices.size();
          row_words.indices.resize(count + words.size());
          for (const uint32_t word : words) {
            row_words.indices[count] = word;
            count += counts[word]++ == 0;
          }
          row_words.indices.resize(count);
        }
        for (const uint32_t word : row_words.indices)
          row_words.values.push_back(std::exchange(counts[word], 0) / total);
        row_words.EndRow();
        const MaitreBlock shares = row_words.View();
        lifts_.AddRowProduct({&shares, 1}, 0, out.subspan(row * kWidth, kWidth));
      }
    });
  }

  void Transfer(sdk::State& state) override { state(vocabulary_, lifts_); }
  std::string ColumnName(uint32_t column) const override { return kOccasions[column]; }

 private:
  void ChooseWords(const sdk::Call& call) {
    const MaitreCorpus& corpus = call.corpus();
    std::vector<uint32_t> uses(corpus.word_count);
    for (const MaitreRow& row : call.rows()) {
      for (const uint32_t review : sdk::ReviewsOf(row)) {
        for (const uint32_t token : sdk::TokensOf(corpus.reviews[review])) ++uses[token];
      }
    }
    absl::flat_hash_map<uint64_t, uint32_t> by_stem;
    for (size_t word = 0; word < uses.size(); ++word)
      by_stem[corpus.words[word].stem_hash] += uses[word];
    std::vector<std::pair<uint32_t, uint64_t>> common;
    for (const auto& [stem, count] : by_stem) {
      if (count >= kMinUses) common.emplace_back(count, stem);
    }
    std::ranges::sort(common, std::greater());
    for (const auto& [count, stem] : common) vocabulary_.Add(stem, {});
  }

  // For each word of a corpus: its column, or one past the last.
  std::vector<uint32_t> ColumnsOf(const MaitreCorpus& corpus) const {
    std::vector<uint32_t> columns = vocabulary_.ColumnsOf(corpus, &MaitreWord::stem_hash);
    for (uint32_t& column : columns) column = std::min<uint32_t>(column, vocabulary_.size());
    return columns;
  }

  sdk::Vocabulary vocabulary_;
  Bfloat16Matrix lifts_;  // words x occasions
};

}  // namespace

const MaitreComponent* OccasionsComponent() { return sdk::Export<Occasions>(); }

}  // namespace maitre::plugins
