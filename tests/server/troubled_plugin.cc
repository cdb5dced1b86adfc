// Extractors that misbehave in training, for the integration tests.
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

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

struct Leak : RowSize {
  static Description Describe() { return {"leak", MAITRE_EXTRACTOR, "Fills memory for ever."}; }
  void Fit(const Call&) override {
    while (true) kept.emplace_back(1 << 20, 'x');
  }
  std::vector<std::string> kept;
};

struct Greed : RowSize {
  static Description Describe() { return {"greed", MAITRE_EXTRACTOR, "Asks for a petabyte."}; }
  void Fit(const Call&) override { kept.resize(size_t{1} << 50); }
  std::string kept;
};

struct TellThreads : RowSize {
  static Description Describe() {
    return {"tell_threads", MAITRE_EXTRACTOR, "Fails, with a count."};
  }
  void Fit(const Call& call) override {
    throw std::runtime_error("it has " + std::to_string(call.threads()) + " threads");
  }
};

MAITRE_PLUGIN("troubled", "1", Export<Crash>(), Export<Gate>(), Export<Leak>(), Export<Greed>(),
              Export<TellThreads>())

}  // namespace maitre::sdk
