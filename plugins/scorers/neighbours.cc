#include <vector>

#include "maitre/plugin.h"
#include "plugins/scorers/biases.h"
#include "plugins/scorers/links.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

class Neighbours : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "neighbours",
        .kind = MAITRE_SCORER,
        .help = "How the user rated the restaurants whose ratings rise and fall with this one's.",
        .parameters = Biases::Parameters(
            {sdk::Number("pair_shrink", "20", 0, 1e6, "Shrinks a link that few people share."),
             sdk::Integer("links", "300", 1, 1e6, "The most links to keep for a restaurant.")}),
    };
  }

  explicit Neighbours(const sdk::Settings& settings)
      : biases_(settings),
        pair_shrink_(settings.Number("pair_shrink")),
        most_(settings.Integer("links")) {}

  void Fit(const sdk::Call& call) override {
    biases_.Fit(call.ratings(), call.restaurant_count());
    const SparseMatrix residuals =
        ByUser(call.ratings(), biases_.Residuals(call.ratings()), call.restaurant_count());
    covariance_ = Link(call, residuals, most_, [&](const Overlap& pair) {
      return pair.from == pair.to ? 0 : pair.product / (pair.users + pair_shrink_);
    });
  }

  void Apply(const sdk::Call& call) const override {
    const std::vector<float> residuals = biases_.Residuals(call.ratings());
    std::vector<float> scores(covariance_.columns);
    for (size_t i = 0; i < residuals.size(); ++i) {
      Spread(covariance_, call.ratings()[i].restaurant, residuals[i], scores);
    }
    WriteSignal(call, scores, call.WriteDense(1, call.candidate_count()).data());
  }

  void Transfer(sdk::State& state) override { state(biases_, covariance_); }

 private:
  Biases biases_;
  float pair_shrink_;
  size_t most_;
  SparseMatrix covariance_;
};

}  // namespace

const MaitreComponent* NeighboursComponent() { return sdk::Export<Neighbours>(); }

}  // namespace maitre::plugins
