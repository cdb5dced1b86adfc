// Extractors that misbehave in training, for the integration tests.
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "maitre/plugin.h"

namespace maitre::sdk {

struct RowSize : Component {
  void Apply(const Call& call) const override {
    const std::span<float> out = call.WriteDense(call.rows().size(), 1);
    for (size_t i = 0; i < out.size(); ++i) out[i] = call.rows()[i].review_count;
  }
};

struct Crash : RowSize {
  static Description Describe() { return {"crash", MAITRE_EXTRACTOR, "Ends its process."}; }
  void Fit(const Call&) override { std::raise(SIGSEGV); }
};

struct Gate : RowSize {
  static Description Describe() { return {"gate", MAITRE_EXTRACTOR, "Waits for the file $GATE."}; }
  void Fit(const Call&) override {
    while (!std::filesystem::exists(std::getenv("GATE"))) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
};

MAITRE_PLUGIN("troubled", "1", Export<Crash>(), Export<Gate>())

}  // namespace maitre::sdk
