#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/pipeline/pipeline.h"
#include "engine/text/tokeniser_version.h"
#include "maitre/v1/recipe.pb.h"

namespace maitre {

// What one slot of a recipe takes.
struct SlotForm {
  enum Shape {
    kFeatures,    // Features alone.
    kClassifier,  // A classifier alone: the recipe supplies its features.
    kFeaturesAndClassifier,
    kScorer,  // With or without features.
  };
  static constexpr size_t kMany = 32;

  const char* name;
  Shape shape;
  size_t fewest;
  size_t most;
};

// The slots and settings of one recipe.
struct RecipeForm {
  const char* name;
  std::vector<SlotForm> slots;
  std::vector<MaitreParameter> settings = {};
};

// A recipe whose slots hold checked pipelines of the right shape.
class Recipe {
 public:
  // A slot that is named twice gets the pipelines of both. The forms must outlive the result.
  static absl::StatusOr<Recipe> Check(const Registry& registry, absl::Span<const RecipeForm> forms,
                                      const v1::Recipe& recipe);

  const std::string& name() const { return name_; }

  // The slot or setting must be one of this recipe's form.
  const std::vector<Pipeline>& slot(absl::string_view name) const;
  const Value& setting(const std::string& name) const { return settings_.at(name); }

  // Returns a copy with another value for a setting, or for "COMPONENT.PARAMETER" in every step of
  // that component. NOT_FOUND if the recipe has no such setting or component.
  absl::StatusOr<Recipe> With(const std::string& parameter, const std::string& value) const;

  // The spelling of each distinct branch of its pipelines, in order.
  std::vector<std::string> Branches() const;

  // Returns a copy without these branches, and without any pipeline that loses all of its branches.
  // Returns nullopt if that leaves a slot with too few pipelines.
  std::optional<Recipe> Without(absl::Span<const std::string> branches) const;

  // Whether any extractor may read reviews as written, and not just their tokens.
  bool ReadsRawText() const;

  // How text must be read for it: by the newest rules, unless it came from a stored model.
  TokeniserVersion tokeniser() const { return tokeniser_; }
  void set_tokeniser(TokeniserVersion version) { tokeniser_ = version; }

  v1::Recipe ToProto() const;

  // The version of each plugin used, by name.
  std::map<std::string, std::string> Plugins() const;

 private:
  struct Slot {
    std::string name;
    std::vector<Pipeline> pipelines;
  };

  const RecipeForm* form_ = nullptr;
  std::string name_;
  std::vector<Slot> slots_;
  std::map<std::string, Value> settings_;
  TokeniserVersion tokeniser_ = kTokeniserVersion;
};

}  // namespace maitre
