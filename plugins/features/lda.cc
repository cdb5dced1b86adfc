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

// For each word of a row: its count, over its chance under a mixture of the topics.
MAITRE_VECTORISED void Surprises(const sdk::BlockRow& counts, const float* chances,
                                 std::span<const float> mixture, float* out) {
  for (size_t i = 0; i < counts.size; ++i) {
    const float* of_word = chances + counts.column(i) * mixture.size();
    Lanes sums = {};
    for (size_t at = 0; at < mixture.size(); at += kLanes) {
      sums += LanesAt(of_word + at) * LanesAt(&mixture[at]);
    }
    out[i] = std::max(counts.values[i], 0.0F) / SumOf(sums);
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
            {sdk::Integer("topics", "50", 1, 1000, "How many topics."),
             sdk::Integer("iterations", "40", 1, 100000, "Sweeps of the sampler over all words."),
             sdk::Number("alpha", "0.1", 1e-4, 100, "The prior count of each topic in a row."),
             sdk::Number("beta", "0.05", 1e-4, 100, "The prior count of each word in a topic."),
             sdk::Integer("steps", "5", 1, 1000, "Steps that refine the shares of one row.")},
    };
  }

  explicit Lda(const sdk::Settings& settings)
      : settings_{static_cast<size_t>(settings.Integer("topics")), settings.Number("alpha"),
                  settings.Number("beta"), settings.Integer("iterations")},
        steps_(settings.Integer("steps")) {}

  void Fit(const sdk::Call& call) override { chances_ = SampleTopics(call, settings_); }

  // A row is folded in with no sampling: each step shares out every word among the topics, by the
  // chances that the sampler would draw from.
  void Apply(const sdk::Call& call) const override {
    const MaitreBlock& block = call.blocks().front();
    const size_t topics = settings_.topics;
    const std::span<float> out = call.WriteDense(block.rows, topics);
    call.ForRanges(block.rows, [&](size_t begin, size_t end) {
      std::vector<float> mixture(Padded(topics));
      std::vector<float> gains(mixture.size());
      std::vector<float> surprises;
      for (size_t row = begin; row < end; ++row) {
        const sdk::BlockRow counts = sdk::RowOf(block, row);
        surprises.resize(counts.size);
        std::ranges::fill(mixture, 1);
        for (int step = 0; step < steps_; ++step) {
          Surprises(counts, chances_.data(), mixture, surprises.data());
          std::ranges::fill(gains, 0);
          AddRowProduct({counts.indices, surprises.data(), counts.size}, chances_.data(), gains);
          for (size_t at = 0; at < mixture.size(); at += kLanes) {
            LanesAt(&mixture[at]) = LanesAt(&mixture[at]) * LanesAt(&gains[at]) + settings_.alpha;
          }
        }
        const float total = Sum({mixture.data(), topics});
        for (size_t i = 0; i < topics; ++i) out[row * topics + i] = mixture[i] / total;
      }
    });
  }

  void Transfer(sdk::State& state) override { state(chances_); }

 private:
  TopicSettings settings_;
  int steps_;
  std::vector<float> chances_;  // See SampleTopics.
};

}  // namespace

const MaitreComponent* LdaComponent() { return sdk::Export<Lda>(); }

}  // namespace maitre::plugins
