// Pipelines whose names and values have been checked against the loaded plugins.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/pipeline/parameter.h"
#include "engine/pipeline/registry.h"
#include "maitre/abi.h"
#include "maitre/v1/recipe.pb.h"

namespace maitre {

inline constexpr size_t kMaxPipelineSteps = 100;

// A component, with a value for each of its parameters.
struct Step {
  // One step by itself, such as "words(ngrams=2)".
  static absl::StatusOr<Step> Parse(const Registry& registry, absl::string_view spelling);

  const MaitreComponent* component;
  const MaitrePlugin* plugin;
  std::vector<Value> values;

  bool can(uint32_t ability) const { return (component->abilities & ability) != 0; }
  std::string Spelling() const;
};

struct Pipeline {
  // INVALID_ARGUMENT lists the known names, or the values allowed.
  static absl::StatusOr<Pipeline> Check(const Registry& registry, const v1::Pipeline& pipeline);

  // Each branch is an extractor, followed by any transforms.
  std::vector<std::vector<Step>> branches;
  // A classifier or scorer.
  std::optional<Step> learner;

  // The pipeline as one line of text. It lists every parameter, so it keeps its meaning when a
  // default changes.
  std::string Spelling() const;
};

}  // namespace maitre
