#include <algorithm>
#include <span>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/products.h"
#include "plugins/algebra/vectorised.h"
#include "plugins/features/features.h"
#include "plugins/features/gibbs.h"

namespace maitre::plugins {
namespace {

// Words are processed this many at a time, which saves most reads of `mixture` and `gains`.
constexpr size_t kTogether = 4;

struct Word {
  const float* probabilities;  // The word's probability in each topic.
  float count;
};

// Infers one row's topics without sampling. Each step divides every word among the topics, in
// proportion to the probabilities that the sampler would use. `mixture` starts as ones, and ends as
// the row's count of each topic plus the prior.
MAITRE_VECTORISED void FoldIn(std::span<const Word> words, int steps, float alpha,
                              std::span<float> mixture, float* gains) {
  for (int step = 0; step < steps; ++step) {
    for (size_t first = 0; first < words.size(); first += kTogether) {
      Word some[kTogether];
      std::copy_n(&words[first], kTogether, some);
      Lanes sums[kTogether] = {};
      for (size_t at = 0; at < mixture.size(); at += kLanes) {
        for (size_t i = 0; i < kTogether; ++i)
          sums[i] += LanesAt(some[i].probabilities + at) * LanesAt(&mixture[at]);
      }
      for (size_t i = 0; i < kTogether; ++i) some[i].count /= SumOf(sums[i]);
      for (size_t at = 0; at < mixture.size(); at += kLanes) {
        Lanes gain = some[0].count * LanesAt(some[0].probabilities + at);
        for (size_t i = 1; i < kTogether; ++i)
          gain += some[i].count * LanesAt(some[i].probabilities + at);
        LanesAt(gains + at) += gain;
      }
    }
    for (size_t at = 0; at < mixture.size(); at += kLanes) {
      LanesAt(&mixture[at]) = LanesAt(&mixture[at]) * LanesAt(gains + at) + alpha;
      LanesAt(gains + at) = Lanes{};
    }
  }
}

class Lda : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "lda",
        .kind = MAITRE_TRANSFORM,
        .help =
            "Latent Dirichlet allocation by collapsed Gibbs sampling: turns a row of counts into "
            "its share of each topic.",
        .parameters =
            {sdk::Integer("topics", "50", 1, 1000, "The number of topics."),
             sdk::Integer("iterations", "40", 1, 100000,
                          "The number of passes that the sampler makes over all words."),
             sdk::Number("alpha", "0.1", 1e-4, 100, "The prior count of each topic in a row."),
             sdk::Number("beta", "0.05", 1e-4, 100, "The prior count of each word in a topic."),
             sdk::Integer("steps", "5", 1, 1000,
                          "The number of iterations that estimate the topic shares of one row.")},
    };
  }

  explicit Lda(const sdk::Settings& settings)
      : settings_{static_cast<size_t>(settings.Integer("topics")), settings.Number("alpha"),
                  settings.Number("beta"), settings.Integer("iterations")},
        steps_(settings.Integer("steps")) {}

  void Fit(const sdk::Call& call) override { probabilities_ = SampleTopics(call, settings_); }

  void Apply(const sdk::Call& call) const override {
    const MaitreBlock& block = call.blocks().front();
    const size_t topics = settings_.topics;
    const std::span<float> out = call.WriteDense(block.rows, topics);
    call.ForRanges(block.rows, [&](size_t begin, size_t end) {
      std::vector<float> mixture(Padded(topics));
      std::vector<float> gains(mixture.size());
      std::vector<Word> words;
      for (size_t row = begin; row < end; ++row) {
        const sdk::BlockRow counts = sdk::RowOf(block, row);
        words.assign((counts.size + kTogether - 1) / kTogether * kTogether,
                     {probabilities_.data(), 0});
        for (size_t i = 0; i < counts.size; ++i)
          words[i] = {&probabilities_[counts.column(i) * mixture.size()],
                      std::max(counts.values[i], 0.0F)};
        std::ranges::fill(mixture, 1);
        FoldIn(words, steps_, settings_.alpha, mixture, gains.data());
        const float total = Sum({mixture.data(), topics});
        AddMultiple(1 / total, mixture.data(), out.subspan(row * topics, topics));
      }
    });
  }

  void Transfer(sdk::State& state) override { state(probabilities_); }

 private:
  TopicSettings settings_;
  int steps_;
  std::vector<float> probabilities_;  // See SampleTopics.
};

}  // namespace

const MaitreComponent* LdaComponent() { return sdk::Export<Lda>(); }

}  // namespace maitre::plugins
