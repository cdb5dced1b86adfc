#include <algorithm>

#include "engine/pipeline/artifact.h"
#include "engine/records/sha256.h"
#include "tests/fuzz/fuzz.h"

namespace maitre {
namespace {

constexpr size_t kDigestAt = 8;
constexpr size_t kBodyAt = kDigestAt + sizeof(Sha256::Digest);

// Has each kind of field that a model saves.
struct Model {
  void Transfer(sdk::State& state) { state(bias, words, weights); }

  float bias = 1;
  std::vector<std::string> words = {"brunch", "late"};
  std::vector<std::vector<float>> weights = {{1, 2}, {}};
};

struct Loader {
  Loader() {
    v1::Recipe spelled;
    spelled.set_name("direct");
    v1::Recipe::Slot& slot = *spelled.add_slots();
    slot.set_name("model");
    slot.add_pipelines()->set_spelling("words > tfidf | ridge");
    Model model;
    sound = WriteArtifact(v1::HOURS, Recipe::Check(registry, forms, spelled).value(),
                          [&](sdk::State& state) { state(model); })
                .value();
    Require(Loads(sound), "the sound artifact loads");
  }

  bool Loads(absl::string_view artifact) const {
    Model model;
    return ReadArtifact(artifact, v1::HOURS, registry, forms,
                        [&](const Recipe&, sdk::State& state) { state(model); })
        .ok();
  }

  Registry registry = Registry::Load({BuiltInPluginFolder()}).value();
  std::vector<RecipeForm> forms = {{"direct", {{"model", SlotForm::kFeaturesAndClassifier, 1, 1}}}};
  std::string sound;
};

}  // namespace

// The input edits a sound artifact: two bytes say where, one how much to cut, and the rest go in.
void Fuzz(absl::string_view input) {
  static const Loader loader;
  if (input.size() < 3) return;
  const auto byte = [&](size_t at) -> size_t { return static_cast<uint8_t>(input[at]); };
  std::string edited = loader.sound;
  edited.replace((256 * byte(0) + byte(1)) % edited.size(), byte(2), input.data() + 3,
                 input.size() - 3);
  Require(loader.Loads(edited) == (edited == loader.sound), "any damage is noticed");

  // With a checksum to match, the edit reaches the readers behind it.
  if (edited.size() < kBodyAt) return;
  std::ranges::copy(Sha256::Of(edited.substr(kBodyAt)), edited.begin() + kDigestAt);
  loader.Loads(edited);
}

}  // namespace maitre
