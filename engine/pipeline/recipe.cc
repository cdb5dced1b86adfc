#include "engine/pipeline/recipe.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "base/status.h"

namespace maitre {
namespace {

// The item of this name, or an error that lists the names.
template <typename Items>
auto Named(const Items& items, const char* what, const std::string& name)
    -> absl::StatusOr<decltype(items.data())> {
  for (const auto& item : items) {
    if (item.name == name) return &item;
  }
  const auto name_of = [](std::string* out, const auto& item) { out->append(item.name); };
  return absl::InvalidArgumentError(absl::StrCat("there is no ", what, " \"", name,
                                                 "\"; the known ones are ",
                                                 absl::StrJoin(items, ", ", name_of)));
}

absl::StatusOr<Pipeline> CheckFor(const Registry& registry, SlotForm::Shape shape,
                                  const v1::Pipeline& asked) {
  ASSIGN_OR_RETURN(Pipeline pipeline, Pipeline::Check(registry, asked));
  const uint32_t learner = pipeline.learner ? pipeline.learner->component->kind : 0;
  const bool features = !pipeline.branches.empty();
  const char* wanted = nullptr;
  if (shape == SlotForm::kFeatures && (learner != 0 || !features)) {
    wanted = R"(features with no learner, such as "time_rules > by_hour")";
  } else if (shape == SlotForm::kClassifier && (learner != MAITRE_CLASSIFIER || features)) {
    wanted = R"(a classifier by itself, such as "logistic")";
  } else if (shape == SlotForm::kFeaturesAndClassifier &&
             (learner != MAITRE_CLASSIFIER || !features)) {
    wanted = R"(features and a classifier, such as "words > tfidf | logistic")";
  } else if (shape == SlotForm::kScorer && learner != MAITRE_SCORER) {
    wanted = R"(a pipeline that ends in a scorer, such as "bias" or "area | nearby")";
  }
  if (wanted != nullptr) return absl::InvalidArgumentError(absl::StrCat("it takes ", wanted));
  return pipeline;
}

absl::Status SetValue(Step& step, const std::string& parameter, const std::string& value) {
  const absl::Span<const MaitreParameter> declared = ParametersOf(*step.component);
  google::protobuf::Map<std::string, std::string> given;
  for (size_t i = 0; i < declared.size(); ++i) given[declared[i].name] = step.values[i].text;
  given[parameter] = value;
  ASSIGN_OR_RETURN(step.values, CheckValues(step.component->name, declared, given));
  return absl::OkStatus();
}

std::vector<Step*> StepsOf(Pipeline& pipeline) {
  std::vector<Step*> steps;
  for (std::vector<Step>& branch : pipeline.branches) {
    for (Step& step : branch) steps.push_back(&step);
  }
  if (pipeline.learner) steps.push_back(&*pipeline.learner);
  return steps;
}

std::string BranchSpelling(const std::vector<Step>& branch) {
  return Pipeline{.branches = {branch}}.Spelling();
}

}  // namespace

absl::StatusOr<Recipe> Recipe::Check(const Registry& registry, absl::Span<const RecipeForm> forms,
                                     const v1::Recipe& recipe) {
  ASSIGN_OR_RETURN(const RecipeForm* form, Named(forms, "recipe", recipe.name()));
  for (const v1::Recipe::Slot& slot : recipe.slots()) {
    RETURN_IF_ERROR(Named(form->slots, "slot", slot.name()).status());
  }
  Recipe checked;
  checked.form_ = form;
  checked.name_ = recipe.name();
  ASSIGN_OR_RETURN(const std::vector<Value> values,
                   CheckValues("the recipe " + recipe.name(), form->settings, recipe.settings()));
  for (size_t i = 0; i < values.size(); ++i) checked.settings_[form->settings[i].name] = values[i];
  for (const SlotForm& slot : form->slots) {
    const std::string where = absl::StrCat("slot \"", slot.name, "\"");
    std::vector<const v1::Pipeline*> asked;
    for (const v1::Recipe::Slot& given : recipe.slots()) {
      if (given.name() != slot.name) continue;
      for (const v1::Pipeline& pipeline : given.pipelines()) asked.push_back(&pipeline);
    }
    if (asked.size() < slot.fewest || asked.size() > slot.most) {
      return absl::InvalidArgumentError(
          absl::StrCat(where, " has ", asked.size(), " pipelines, and takes ",
                       asked.size() < slot.fewest ? absl::StrCat("at least ", slot.fewest)
                                                  : absl::StrCat("at most ", slot.most)));
    }
    Slot& filled = checked.slots_.emplace_back(Slot{slot.name, {}});
    for (const v1::Pipeline* pipeline : asked) {
      absl::StatusOr<Pipeline> result = CheckFor(registry, slot.shape, *pipeline);
      RETURN_IF_ERROR(form->slots.size() > 1 ? At(where, result.status())
                                             : At("pipeline", result.status()));
      filled.pipelines.push_back(*std::move(result));
    }
  }
  return checked;
}

const std::vector<Pipeline>& Recipe::slot(absl::string_view name) const {
  return std::ranges::find_if(slots_, [&](const Slot& each) { return each.name == name; })
      ->pipelines;
}

absl::StatusOr<Recipe> Recipe::With(const std::string& parameter, const std::string& value) const {
  Recipe changed = *this;
  for (const MaitreParameter& setting : form_->settings) {
    if (setting.name != parameter) continue;
    google::protobuf::Map<std::string, std::string> given;
    given[parameter] = value;
    ASSIGN_OR_RETURN(const std::vector<Value> values,
                     CheckValues("the recipe " + name_, {&setting, 1}, given));
    changed.settings_[parameter] = values.front();
    return changed;
  }
  const size_t dot = parameter.find('.');
  bool found = false;
  for (Slot& each : changed.slots_) {
    for (Pipeline& pipeline : each.pipelines) {
      for (Step* step : StepsOf(pipeline)) {
        if (dot == std::string::npos || step->component->name != parameter.substr(0, dot)) continue;
        RETURN_IF_ERROR(SetValue(*step, parameter.substr(dot + 1), value));
        found = true;
      }
    }
  }
  if (!found) return absl::NotFoundError(absl::StrCat("the recipe has no \"", parameter, "\""));
  return changed;
}

std::vector<std::string> Recipe::Branches() const {
  std::vector<std::string> spellings;
  for (const Slot& each : slots_) {
    for (const Pipeline& pipeline : each.pipelines) {
      for (const std::vector<Step>& branch : pipeline.branches) {
        std::string spelling = BranchSpelling(branch);
        if (!absl::c_linear_search(spellings, spelling)) spellings.push_back(std::move(spelling));
      }
    }
  }
  return spellings;
}

std::optional<Recipe> Recipe::Without(absl::Span<const std::string> branches) const {
  const auto dropped = [&](const std::vector<Step>& branch) {
    return absl::c_linear_search(branches, BranchSpelling(branch));
  };
  Recipe rest = *this;
  for (size_t i = 0; i < slots_.size(); ++i) {
    std::vector<Pipeline>& kept = rest.slots_[i].pipelines;
    kept.clear();
    for (Pipeline pipeline : slots_[i].pipelines) {
      if (std::erase_if(pipeline.branches, dropped) == 0 || !pipeline.branches.empty())
        kept.push_back(std::move(pipeline));
    }
    if (kept.size() < form_->slots[i].fewest) return std::nullopt;
  }
  return rest;
}

bool Recipe::ReadsRawText() const {
  for (const Slot& each : slots_) {
    for (const Pipeline& pipeline : each.pipelines) {
      for (const std::vector<Step>& branch : pipeline.branches) {
        if (!branch.front().can(MAITRE_IGNORES_RAW_TEXT)) return true;
      }
    }
  }
  return false;
}

v1::Recipe Recipe::ToProto() const {
  v1::Recipe recipe;
  recipe.set_name(name_);
  for (const auto& [name, value] : settings_) (*recipe.mutable_settings())[name] = value.text;
  for (const Slot& each : slots_) {
    v1::Recipe::Slot& out = *recipe.add_slots();
    out.set_name(each.name);
    for (const Pipeline& pipeline : each.pipelines)
      out.add_pipelines()->set_spelling(pipeline.Spelling());
  }
  return recipe;
}

std::map<std::string, std::string> Recipe::Plugins() const {
  std::map<std::string, std::string> plugins;
  const auto note = [&](const Step& step) { plugins[step.plugin->name] = step.plugin->version; };
  for (const Slot& each : slots_) {
    for (const Pipeline& pipeline : each.pipelines) {
      for (const std::vector<Step>& branch : pipeline.branches) std::ranges::for_each(branch, note);
      if (pipeline.learner) note(*pipeline.learner);
    }
  }
  return plugins;
}

}  // namespace maitre
