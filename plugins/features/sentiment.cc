#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "maitre/plugin.h"
#include "plugins/features/features.h"
#include "plugins/features/per_word_cache.h"
#include "plugins/features/stop_words.h"

namespace maitre::plugins {
namespace {

// The hashes of the positive words, and of the negative ones.
using Lists = std::array<std::vector<uint64_t>, 2>;

constexpr float kMinLikedStars = 4;

// A word is learned if its log odds ratio is this many standard errors from 0.
constexpr double kMinEvidence = 1.5;
// And if the ratio is at least this, which keeps out words that are merely very common.
constexpr double kMinOddsRatio = 1.5;

// Returns the hash of each word as the tokeniser writes it: in lower case, with no apostrophes.
std::vector<uint64_t> ParseList(std::string_view text) {
  std::vector<uint64_t> hashes;
  for (const absl::string_view piece :
       absl::StrSplit(absl::string_view(text.data(), text.size()), absl::ByAnyChar(" \t\r\n"),
                      absl::SkipEmpty())) {
    std::string word = absl::AsciiStrToLower(piece);
    std::erase(word, '\'');
    hashes.push_back(sdk::Hash(word));
  }
  return hashes;
}

// The words that tell the liked reviews of the call's rows from the rest.
Lists LearnLists(const sdk::Call& call) {
  struct Usage {
    // The liked and the other reviews that contain the word.
    std::array<uint32_t, 2> reviews = {};
    const MaitreReview* last = nullptr;
  };
  absl::flat_hash_map<uint32_t, Usage> words;
  std::array<double, 2> all = {};
  for (const MaitreRow& row : call.rows()) {
    for (const uint32_t position : sdk::ReviewsOf(row)) {
      const MaitreReview& review = call.corpus().reviews[position];
      if (std::isnan(review.stars)) continue;
      const bool disliked = review.stars < kMinLikedStars;
      ++all[disliked];
      for (const uint32_t token : sdk::TokensOf(review)) {
        Usage& usage = words[token];
        usage.reviews[disliked] += std::exchange(usage.last, &review) != &review;
      }
    }
  }

  Lists lists;
  if (all[0] == 0 || all[1] == 0) return lists;
  for (const auto& [word, usage] : words) {
    double log_ratio = 0;
    double variance = 0;
    for (const int side : {0, 1}) {
      // Smoothing: two more reviews with the word and two without, split between liked and not in
      // the same ratio as the real ones.
      const double prior = 2 * all[side] / (all[0] + all[1]);
      const double with = usage.reviews[side] + prior;
      const double without = all[side] - usage.reviews[side] + prior;
      log_ratio += (side == 0 ? 1 : -1) * std::log(with / without);
      variance += 1 / with + 1 / without;
    }
    const double needed = std::max(kMinEvidence * std::sqrt(variance), std::log(kMinOddsRatio));
    const uint64_t hash = call.corpus().words[word].hash;
    if (std::abs(log_ratio) >= needed && !IsStopWord(hash)) lists[log_ratio < 0].push_back(hash);
  }
  return lists;
}

class Sentiment : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "sentiment",
        .kind = MAITRE_EXTRACTOR,
        .help =
            "The shares of a row's words that are positive and negative. A list that is not "
            "given is learned from the stars of the training reviews.",
        .parameters = {sdk::Text("positive", "", "Positive words, with spaces between them."),
                       sdk::Text("negative", "", "Negative words, with spaces between them."),
                       sdk::Number("scale", "100", 1e-6, 1e6,
                                   "Multiplies the shares: 100 gives percentages.")},
        .abilities = MAITRE_IGNORES_RAW_TEXT,
    };
  }

  explicit Sentiment(const sdk::Settings& settings)
      : lists_{ParseList(settings.Text("positive")), ParseList(settings.Text("negative"))},
        scale_(settings.Number("scale")) {}

  void Fit(const sdk::Call& call) override {
    if (lists_[0].empty() || lists_[1].empty()) {
      Lists learned = LearnLists(call);
      for (const int side : {0, 1}) {
        std::ranges::sort(learned[side]);
        if (lists_[side].empty()) lists_[side] = std::move(learned[side]);
      }
    }
    Index();
  }

  void Apply(const sdk::Call& call) const override {
    const MaitreCorpus& corpus = call.corpus();
    const PerWordCache polarities(call, [&](uint32_t word) {
      const auto found = polarities_.find(corpus.words[word].hash);
      return found == polarities_.end() ? 0 : found->second;
    });
    const std::span<float> out = call.WriteDense(call.rows().size(), 2);
    call.ForRanges(call.rows().size(), [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row) {
        size_t positive = 0;
        size_t negative = 0;
        size_t words = 0;
        for (const uint32_t review : sdk::ReviewsOf(call.rows()[row])) {
          words += corpus.reviews[review].token_count;
          for (const uint32_t token : sdk::TokensOf(corpus.reviews[review])) {
            const uint32_t polarity = polarities[token];
            positive += polarity & 1;
            negative += polarity >> 1;
          }
        }
        out[2 * row] = scale_ * positive / std::max<size_t>(words, 1);
        out[2 * row + 1] = scale_ * negative / std::max<size_t>(words, 1);
      }
    });
  }

  void Transfer(sdk::State& state) override {
    state(lists_[0], lists_[1]);
    if (state.loading()) Index();
  }

  std::string ColumnName(uint32_t column) const override {
    return column == 0 ? "positive words" : "negative words";
  }

 private:
  void Index() {
    for (const int side : {0, 1}) {
      for (const uint64_t hash : lists_[side]) polarities_[hash] |= 1 << side;
    }
  }

  Lists lists_;
  float scale_;
  // By the hash of each listed word: bit 0 if it is positive, and bit 1 if it is negative.
  absl::flat_hash_map<uint64_t, uint8_t> polarities_;
};

}  // namespace

const MaitreComponent* SentimentComponent() { return sdk::Export<Sentiment>(); }

}  // namespace maitre::plugins
