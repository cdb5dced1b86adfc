#include "plugins/features/gibbs.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <stdexcept>

#include "plugins/algebra/products.h"
#include "plugins/algebra/random.h"
#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

// A token takes 12 bytes.
constexpr double kMaxTokens = 2e8;

// Rows and words are each split into the same number of groups, which depends on the data alone. A
// cell holds the tokens of one group of rows and one group of words. Cells that share no row and no
// word are sampled in parallel, each with its own copy of the topics' totals. With groups of this
// size, the copies drift apart by too little to matter.
constexpr size_t kTokensPerGroup = 50000;
constexpr size_t kMaxGroups = 16;

// Neighbouring tokens share counts, so each draw would wait for the one before. To let the
// processor overlap them, a cell's tokens are interleaved from this many ranges, and each token is
// removed from the counts this many draws early.
constexpr size_t kStreams = 8;

// Draws read the topics' totals as they were at most this many tokens ago.
constexpr size_t kTokensPerRefresh = 64;

// Each draw takes its random numbers from one of this many places in a table, which is drawn anew
// for each sweep of a cell.
constexpr size_t kTablePlaces = 512;

// These low bits of a weight are replaced by its topic's number, so that one maximum finds both.
constexpr int32_t kTopicBits = 1023;

// The topics are averaged over this last share of the sweeps, which smooths out sampling noise.
constexpr int kAveragedOneIn = 4;

struct Token {
  uint32_t row;
  uint32_t word;
  uint32_t topic;
};

// How many tokens have each topic, with Padded(topics) values in each row.
struct Counts {
  std::vector<float> of_rows;
  std::vector<float> of_words;
};

double CountTokens(Blocks blocks) {
  double tokens = 0;
  for (size_t row = 0; row < blocks.front().rows; ++row) {
    sdk::ForEntries(blocks, row, [&](uint32_t /*column*/, float count) {
      if (count < 0) throw std::invalid_argument("it takes counts, as in words > lda");
      tokens += count;
    });
  }
  if (tokens > kMaxTokens) {
    throw std::invalid_argument("it takes at most 200 million words; try words(count=once)");
  }
  return tokens;
}

std::vector<Token> Interleaved(const std::vector<Token>& tokens) {
  std::vector<Token> dealt;
  dealt.reserve(tokens.size());
  const size_t stride = (tokens.size() + kStreams - 1) / kStreams;
  for (size_t first = 0; first < stride; ++first) {
    for (size_t i = first; i < tokens.size(); i += stride) dealt.push_back(tokens[i]);
  }
  return dealt;
}

// Draws a new topic for each token. `totals` holds each topic's tokens plus its prior counts.
//
// A draw divides each topic's weight by an exponential random number, and takes the greatest
// result. That picks a topic in proportion to its weight, with no running sum and no branch.
MAITRE_VECTORISED void Sweep(std::span<Token> tokens, const TopicSettings& settings, Counts& counts,
                             std::span<double> totals, Random random) {
  using Bits = int32_t __attribute__((vector_size(sizeof(Lanes))));
  if (tokens.empty()) return;
  const size_t width = Padded(settings.topics);
  const float alpha = settings.alpha;
  const float beta = settings.beta;
  std::vector<float> speeds(kTablePlaces + width);
  for (float& speed : speeds) speed = -1 / std::log((random.Below(1 << 23) + 0.5F) * 0x1p-23F);
  std::vector<float> inverses(width);
  std::vector<int32_t> gains(width);  // The change in each topic's total during this call.
  float* const of_rows = counts.of_rows.data();
  float* const of_words = counts.of_words.data();
  const auto count = [&](const Token& token, int change) {
    of_rows[token.row * width + token.topic] += change;
    of_words[token.word * width + token.topic] += change;
    gains[token.topic] += change;
  };

  const size_t ahead = std::min(kStreams, 1 + tokens.size() / kTokensPerRefresh);
  for (const Token& token : tokens.first(ahead)) count(token, -1);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (i % kTokensPerRefresh == 0) {
      for (size_t topic = 0; topic < totals.size(); ++topic)
        inverses[topic] = 1 / static_cast<float>(totals[topic] + gains[topic]);
    }
    Token& token = tokens[i];
    const float* of_row = of_rows + token.row * width;
    const float* of_word = of_words + token.word * width;
    const float* speed = &speeds[random.Below(kTablePlaces)];
    Bits topics = {0, 1, 2, 3, 4, 5, 6, 7};
    Bits best = {};
    const auto keep = [&](const Bits& other) { best = other > best ? other : best; };
    for (size_t at = 0; at < width; at += kLanes, topics += int32_t{kLanes}) {
      const Lanes weights = (LanesAt(of_row + at) + alpha) * (LanesAt(of_word + at) + beta) *
                            (LanesAt(&inverses[at]) * LanesAt(speed + at));
      keep((reinterpret_cast<Bits>(weights) & ~kTopicBits) | topics);
    }
    keep(__builtin_shufflevector(best, best, 4, 5, 6, 7, 0, 1, 2, 3));
    keep(__builtin_shufflevector(best, best, 2, 3, 0, 1, 6, 7, 4, 5));
    token.topic = std::max(best[0], best[1]) & kTopicBits;
    count(token, 1);
    if (i + ahead < tokens.size()) count(tokens[i + ahead], -1);
  }
  for (size_t topic = 0; topic < totals.size(); ++topic) totals[topic] += gains[topic];
}

class Sampler {
 public:
  Sampler(const sdk::Call& call, const TopicSettings& settings)
      : call_(call),
        settings_(settings),
        width_(Padded(settings.topics)),
        words_(call.blocks().front().columns),
        groups_(std::clamp<size_t>(CountTokens(call.blocks()) / kTokensPerGroup, 1, kMaxGroups)),
        cells_(groups_ * groups_),
        counts_{std::vector<float>(call.blocks().front().rows * width_),
                std::vector<float>(words_ * width_)},
        totals_(settings.topics, std::max<size_t>(words_, 1) * double{settings.beta}) {
    const size_t rows = call.blocks().front().rows;
    Random random(call.seed(), 0);
    for (uint32_t row = 0; row < rows; ++row) {
      sdk::ForEntries(call.blocks(), row, [&](uint32_t word, double count) {
        std::vector<Token>& cell = cells_[row * groups_ / rows * groups_ + word % groups_];
        for (auto left = static_cast<size_t>(count + random.Fraction()); left > 0; --left) {
          const uint32_t topic = random.Below(settings.topics);
          cell.push_back({row, word, topic});
          ++counts_.of_rows[row * width_ + topic];
          ++counts_.of_words[word * width_ + topic];
          ++totals_[topic];
        }
      });
    }
    call.ForEach(cells_.size(), [&](size_t cell) { cells_[cell] = Interleaved(cells_[cell]); });
  }

  std::vector<float> Run() {
    const int averaged = (settings_.sweeps + kAveragedOneIn - 1) / kAveragedOneIn;
    std::vector<float> probabilities(counts_.of_words.size());
    for (int sweep = 0; sweep < settings_.sweeps; ++sweep) {
      for (size_t shift = 0; shift < groups_; ++shift) SweepDiagonal(sweep, shift);
      if (sweep >= settings_.sweeps - averaged) {
        AddMultiple(1.0F / averaged, counts_.of_words.data(), probabilities);
      }
      call_.ReportProgress((sweep + 1.0) / settings_.sweeps);
    }
    Normalise(probabilities);
    return probabilities;
  }

 private:
  void SweepDiagonal(int sweep, size_t shift) {
    std::vector<std::vector<double>> copies(groups_, totals_);
    call_.ForEach(groups_, [&](size_t group) {
      const size_t cell = group * groups_ + (group + shift) % groups_;
      Sweep(cells_[cell], settings_, counts_, copies[group],
            Random(call_.seed(), 1 + sweep * cells_.size() + cell));
    });
    for (size_t topic = 0; topic < totals_.size(); ++topic) {
      const double before = totals_[topic];
      for (const std::vector<double>& copy : copies) totals_[topic] += copy[topic] - before;
    }
  }

  // Turns each topic's counts of words into probabilities.
  void Normalise(std::vector<float>& counts) const {
    std::vector<double> totals(settings_.topics);
    for (size_t at = 0; at < counts.size(); at += width_) {
      for (size_t i = 0; i < totals.size(); ++i) totals[i] += counts[at + i] += settings_.beta;
    }
    for (size_t at = 0; at < counts.size(); at += width_) {
      for (size_t i = 0; i < totals.size(); ++i) counts[at + i] /= totals[i];
    }
  }

  const sdk::Call& call_;
  const TopicSettings& settings_;
  const size_t width_;
  const size_t words_;
  const size_t groups_;
  std::vector<std::vector<Token>> cells_;  // Groups of rows x groups of words.
  Counts counts_;
  std::vector<double> totals_;
};

}  // namespace

std::vector<float> SampleTopics(const sdk::Call& call, const TopicSettings& settings) {
  return Sampler(call, settings).Run();
}

}  // namespace maitre::plugins
