#include "engine/pipeline/pipeline.h"

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "engine/pipeline/spelling.h"

namespace maitre {
namespace {

absl::StatusOr<Step> CheckStep(const Registry& registry, const v1::Pipeline::Step& asked) {
  ASSIGN_OR_RETURN(const Registry::Entry* entry, registry.Find(asked.component()));
  ASSIGN_OR_RETURN(
      std::vector<Value> values,
      CheckValues(asked.component(), ParametersOf(*entry->component), asked.parameters()));
  return Step{entry->component, entry->plugin, std::move(values)};
}

bool IsLearner(const Step& step) { return step.component->kind >= MAITRE_CLASSIFIER; }

absl::Status Misplaced(const Step& step) {
  constexpr const char* kPlaces[] = {
      " is an extractor: it starts a branch, and \"+\" joins branches",
      " is a transform: it follows an extractor and \">\"",
      " is a classifier: it comes last, after \"|\"",
      " is a scorer: it comes last, after \"|\"",
  };
  return absl::InvalidArgumentError(
      absl::StrCat(step.component->name, kPlaces[step.component->kind - MAITRE_EXTRACTOR]));
}

}  // namespace

absl::StatusOr<Step> Step::Parse(const Registry& registry, absl::string_view spelling) {
  ASSIGN_OR_RETURN(const v1::Pipeline::Parts parts, ParseSpelling(spelling));
  if (parts.has_learner() || parts.branches_size() > 1 || parts.branches(0).steps_size() > 1) {
    return absl::InvalidArgumentError("expected one step, not a pipeline");
  }
  return CheckStep(registry, parts.branches(0).steps(0));
}

std::string Step::Spelling() const {
  std::vector<std::string> settings;
  for (size_t i = 0; i < values.size(); ++i) {
    settings.push_back(
        absl::StrCat(component->parameters[i].name, "=", SpellValue(values[i].text)));
  }
  if (settings.empty()) return component->name;
  return absl::StrCat(component->name, "(", absl::StrJoin(settings, ", "), ")");
}

absl::StatusOr<Pipeline> Pipeline::Check(const Registry& registry, const v1::Pipeline& pipeline) {
  v1::Pipeline::Parts parts = pipeline.parts();
  if (!pipeline.has_parts()) {
    ASSIGN_OR_RETURN(parts, ParseSpelling(pipeline.spelling()));
  }
  Pipeline checked;
  size_t steps = 0;
  for (const v1::Pipeline::Branch& asked : parts.branches()) {
    if (asked.steps().empty()) return absl::InvalidArgumentError("a branch needs an extractor");
    if ((steps += asked.steps_size()) > kMaxPipelineSteps) {
      return absl::InvalidArgumentError(
          absl::StrCat("a pipeline may have at most ", kMaxPipelineSteps, " steps"));
    }
    std::vector<Step>& branch = checked.branches.emplace_back();
    for (const v1::Pipeline::Step& step : asked.steps()) {
      ASSIGN_OR_RETURN(Step next, CheckStep(registry, step));
      branch.push_back(std::move(next));
    }
  }
  if (parts.has_learner()) {
    ASSIGN_OR_RETURN(checked.learner, CheckStep(registry, parts.learner()));
    if (!IsLearner(*checked.learner)) return Misplaced(*checked.learner);
  } else if (steps == 1 && IsLearner(checked.branches[0][0])) {
    checked.learner = checked.branches[0][0];
    checked.branches.clear();
  }
  for (const std::vector<Step>& branch : checked.branches) {
    for (const Step& step : branch) {
      const uint32_t wanted = &step == &branch.front() ? MAITRE_EXTRACTOR : MAITRE_TRANSFORM;
      if (step.component->kind != wanted) return Misplaced(step);
    }
  }
  if (checked.learner && checked.learner->can(MAITRE_NEEDS_FEATURES) && checked.branches.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(checked.learner->component->name, " needs features before it, and \"|\""));
  }
  return checked;
}

std::string Pipeline::Spelling() const {
  const auto spell_step = [](std::string* out, const Step& step) { out->append(step.Spelling()); };
  const auto spell_branch = [&](std::string* out, const std::vector<Step>& branch) {
    out->append(absl::StrJoin(branch, " > ", spell_step));
  };
  std::string spelling = absl::StrJoin(branches, " + ", spell_branch);
  if (learner) absl::StrAppend(&spelling, branches.empty() ? "" : " | ", learner->Spelling());
  return spelling;
}

}  // namespace maitre
