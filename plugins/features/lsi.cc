#include <span>

#include "maitre/plugin.h"
#include "plugins/algebra/svd.h"
#include "plugins/features/features.h"

namespace maitre::plugins {
namespace {

class Lsi : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "lsi",
        .kind = MAITRE_TRANSFORM,
        .help = "Latent semantic indexing: a row's coordinates on the top singular vectors.",
        .parameters =
            {sdk::Integer("topics", "50", 1, 2000, "The number of dimensions to keep."),
             sdk::Integer(
                 "iterations", "6", 1, 1000,
                 "The number of passes over the data. More passes give more exact vectors.")},
    };
  }

  explicit Lsi(const sdk::Settings& settings)
      : topics_(settings.Integer("topics")), iterations_(settings.Integer("iterations")) {}

  void Fit(const sdk::Call& call) override {
    directions_ = InStrips(TopDirections(call, topics_, iterations_), topics_);
  }

  void Apply(const sdk::Call& call) const override {
    const std::span<float> out = call.WriteDense(call.blocks().front().rows, topics_);
    Project(call, call.blocks(), directions_, topics_, out.data());
  }

  void Transfer(sdk::State& state) override { state(directions_); }

 private:
  int topics_;
  int iterations_;
  Strips directions_;
};

}  // namespace

const MaitreComponent* LsiComponent() { return sdk::Export<Lsi>(); }

}  // namespace maitre::plugins
