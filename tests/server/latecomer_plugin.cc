// A plugin whose editions cannot read one another's state.
#include "maitre/plugin.h"

namespace maitre::sdk {

struct Late : Component {
  static Description Describe() {
    return {.name = "late", .kind = MAITRE_EXTRACTOR, .help = "Parity.", .state_version = EDITION};
  }
  void Apply(const Call& call) const override {
    float* out = call.WriteDense(call.rows().size(), 1).data();
    for (const MaitreRow& row : call.rows()) *out++ = row.review_count % 2;
  }
};

MAITRE_PLUGIN("latecomer", EDITION == 1 ? "1" : "2", Export<Late>())

}  // namespace maitre::sdk
