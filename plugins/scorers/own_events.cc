#include <array>
#include <cmath>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/scorers/actions.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

class OwnEvents : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "own_events",
        .kind = MAITRE_SCORER,
        .help =
            "Scores how recently the user viewed, clicked on or saved the restaurant itself, as "
            "three signals.",
        .parameters = {Fading::Parameter("120")},
    };
  }

  explicit OwnEvents(const sdk::Settings& settings) : fading_(settings) {}

  void Apply(const sdk::Call& call) const override {
    const size_t count = call.candidate_count();
    const std::span<float> out = call.WriteDense(kSignals.size(), count);
    const auto write = [&](MaitreAction action, size_t candidate) {
      if (action.kind < MAITRE_VIEW || action.kind > MAITRE_SAVE) return;
      action.weight = 1;  // Each kind has its own signal, which the ranker weighs.
      out[(action.kind - MAITRE_VIEW) * count + candidate] =
          kEver + (1 - kEver) * fading_.WeightOf(action);
    };
    if (call.whole_catalogue()) {
      for (const MaitreAction& action : call.actions()) write(action, action.restaurant);
      return;
    }
    for (size_t i = 0; i < count; ++i) {
      for (const MaitreAction& action : std::ranges::equal_range(call.actions(), call.candidate(i),
                                                                 {}, &MaitreAction::restaurant))
        write(action, i);
    }
  }

  std::string ColumnName(uint32_t signal) const override { return kSignals[signal]; }

 private:
  static constexpr std::array kSignals = {"viewed", "clicked", "saved"};
  static constexpr float kEver = 0.3;  // The part of a signal that never fades.

  Fading fading_;
};

}  // namespace

const MaitreComponent* OwnEventsComponent() { return sdk::Export<OwnEvents>(); }

}  // namespace maitre::plugins
