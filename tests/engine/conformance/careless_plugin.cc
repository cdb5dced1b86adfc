// Components that each break one promise of the ABI.
#include <algorithm>
#include <cmath>

#include "maitre/plugin.h"

namespace maitre::sdk {

struct Forgetful : Component {
  static Description Describe() { return {"forgetful", MAITRE_EXTRACTOR, "Saves nothing."}; }
  void Fit(const Call&) override { learned = 1; }
  void Apply(const Call& call) const override {
    std::ranges::fill(call.WriteDense(call.rows().size(), 1), learned);
  }
  float learned = 0;
};

struct ById : Component {
  static Description Describe() { return {"by_id", MAITRE_EXTRACTOR, "Gives a corpus's ids."}; }
  void Apply(const Call& call) const override {
    const std::span<float> out = call.WriteDense(call.rows().size(), 1);
    for (size_t i = 0; i < out.size(); ++i) out[i] = call.rows()[i].restaurant;
  }
};

struct Peeking : Component {
  static Description Describe() {
    return {"peeking", MAITRE_EXTRACTOR, "Reads raw text.", {}, MAITRE_IGNORES_RAW_TEXT};
  }
  void Apply(const Call& call) const override {
    const std::span<float> out = call.WriteDense(call.rows().size(), 1);
    for (size_t i = 0; i < out.size(); ++i) {
      for (const uint32_t review : ReviewsOf(call.rows()[i]))
        out[i] += call.corpus().reviews[review].text.size;
    }
  }
};

struct Overreaching : Component {
  static Description Describe() {
    return {"overreaching", MAITRE_EXTRACTOR, "Ignores the size of the corpus's struct."};
  }
  void Apply(const Call& call) const override {
    const std::span<float> out = call.WriteDense(call.rows().size(), 1);
    for (size_t i = 0; i < out.size(); ++i)
      out[i] = call.corpus().attribute_lists[call.rows()[i].restaurant].count;
  }
};

struct NotANumber : Component {
  static Description Describe() { return {"not_a_number", MAITRE_TRANSFORM, "Writes NaN."}; }
  void Apply(const Call& call) const override {
    call.WriteDense(call.blocks()[0].rows, 1)[0] = NAN;
  }
};

struct Cheat : Component {
  static Description Describe() { return {"cheat", MAITRE_CLASSIFIER, "Copies the labels."}; }
  void Fit(const Call& call) override {
    outputs = call.labels().outputs;
    if (!call.wants_output()) return;
    const std::span<float> out = call.WriteDense(call.labels().rows, outputs);
    std::copy_n(call.labels().values, out.size(), out.begin());
  }
  void Apply(const Call& call) const override { call.WriteDense(call.blocks()[0].rows, outputs); }
  void Transfer(State& state) override { state(outputs); }
  uint32_t outputs = 0;
};

MAITRE_PLUGIN("careless", "1", Export<Forgetful>(), Export<ById>(), Export<Peeking>(),
              Export<Overreaching>(), Export<NotANumber>(), Export<Cheat>())

}  // namespace maitre::sdk
