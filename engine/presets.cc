#include "engine/presets.h"

#include <initializer_list>
#include <string>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "engine/hours/recipes/estimator.h"
#include "engine/pipeline/word_lists.h"
#include "engine/taste/per_user/taste_studies.h"
#include "engine/taste/taste_model.h"

namespace maitre {
namespace {

struct Filled {
  const char* slot;
  std::vector<std::string> pipelines;
};

v1::Recipe MakeRecipe(const char* name, const std::vector<Filled>& slots) {
  v1::Recipe recipe;
  recipe.set_name(name);
  for (const Filled& filled : slots) {
    v1::Recipe::Slot& slot = *recipe.add_slots();
    slot.set_name(filled.slot);
    for (const std::string& spelling : filled.pipelines)
      slot.add_pipelines()->set_spelling(spelling);
  }
  return recipe;
}

// The recipe of one pipeline by itself.
v1::Recipe Alone(v1::Task task, const std::string& pipeline) {
  if (task == v1::HOURS) return MakeRecipe("direct", {{"pipeline", {pipeline}}});
  return MakeRecipe("stacked", {{"like_signals", {pipeline}},
                                {"like", {"logistic(lambda=0.01, tolerance=1e-5)"}}});
}

// Settings in the presets were chosen with `maitre evaluate --validation` on Yelp reviews.
v1::Recipe StackedHours(bool with_metadata) {
  const std::string words = "words(stop=none, count=reviews) > tfidf(burst=0.2)";
  const std::string time =
      "time_pairs(count=reviews) > tfidf(tf=sqrt, idf=sqrt, burst=0.3, length=1, slack=0.7) + "
      "time_rules > tfidf(tf=sqrt, length=0.3, slack=1)";
  const std::string text = words + " + occasions > whiten(strength=0.25, length=0.8) + " + time;
  const std::string metadata =
      "metadata(name=0, place=0) > tfidf(length=0.5) + "
      "metadata(categories=0, place=0) > tfidf(length=0.45) + "
      "metadata(categories=0, name=0) > tfidf(length=0.22)";
  const std::string kernel = " | kernel_ridge(lambda=1.2, rank=32, bits=16, directions=54";
  // Beside a view that also has the metadata, more landmarks gain nothing.
  const std::vector<std::string> text_views = {
      text + kernel + (with_metadata ? ", landmarks=256)" : ")"),
      time + " | ridge(lambda=0.5, rank=32, bits=16)"};
  std::vector<Filled> slots = {
      {"views", text_views},
      {"clues", {"time_rules > by_hour"}},
      {"combiner", {"network(hidden=48, epochs=2, rate=0.01, decay=0.5)"}},
      {"closed_days", {"network(hidden=32, epochs=8, rate=0.01, decay=1)"}}};
  if (with_metadata) {
    slots.front().pipelines = {
        text + " + " + metadata + kernel + ")",
        text_views[0],
        text_views[1],
        metadata + " | ridge(lambda=0.5, rank=32, bits=16, solver=iterative)",
        "chain | group_mean",
        "chain(words=2) | group_mean(shrink=2)",
        "chain(words=2, within=state) | group_mean",
        "area(by=square, km=0.3) | group_mean(shrink=3)"};
    slots.push_back({"text_views", text_views});
  }
  return MakeRecipe("stacked", slots);
}

// On three validation cuts, more topics or links than these gave the same recall.
v1::Recipe StackedTaste() {
  const std::string words = "words(stem=none, count=reviews, min_rows=10) > tfidf(tf=log)";
  const std::string profile = words + " > lsi(topics=32, iterations=2) > unit";
  const std::string facts = " + metadata(categories=0.3, name=0.2, place=0.15) + chain";
  v1::Recipe recipe = MakeRecipe(
      "stacked",
      {{"like_signals",
        {"metadata(place=0) > tfidf + area | standing(follow=yes, lambda=10, practice=0.5)",
         profile + facts + " | standing(follow=yes, user_shrink=6, shrink=10)",
         profile + " | profile_ridge", "rating_trend"}},
       {"like", {"logistic(lambda=5, tolerance=1e-3)"}},
       {"rank_signals",
        {"recent_activity", "area(by=square) | area_share", "area(by=city) | area_share",
         "area | nearby", "globe_point | closeness", "covisit_walk(beta=0.8, steps=25, links=100)",
         profile + " | affinity", "metadata(place=0) > tfidf | affinity", "own_events"}},
       {"rank", {"choice"}},
       {"stars", {"words(stop=none, count=once) > tfidf | logistic(lambda=0.3, tolerance=0.02)"}},
       {"keywords", {words + " > strongest(k=50)"}}});
  (*recipe.mutable_settings())["target"] = "next";
  (*recipe.mutable_settings())["profile_kb"] = "8";
  return recipe;
}

absl::StatusOr<v1::Recipe> PresetRecipe(v1::Task task, const std::string& name) {
  std::vector<std::string> known;
  for (const v1::Preset& preset : Presets()) {
    if (preset.task() != task) continue;
    if (known.emplace_back(preset.name()) == name) return preset.recipe();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("this task has no preset \"", name, "\"; it has ", absl::StrJoin(known, ", ")));
}

bool EndsInClassifier(const Registry& registry, const std::string& spelling) {
  v1::Pipeline asked;
  asked.set_spelling(spelling);
  const absl::StatusOr<Pipeline> pipeline = Pipeline::Check(registry, asked);
  return pipeline.ok() && pipeline->learner &&
         pipeline->learner->component->kind == MAITRE_CLASSIFIER;
}

std::string TakeSetting(v1::Recipe& recipe, const char* name) {
  std::string value = std::move((*recipe.mutable_settings())[name]);
  recipe.mutable_settings()->erase(name);
  return value;
}

std::string PresetName(const v1::Candidate& candidate) {
  return candidate.has_preset() ? candidate.preset() : "default";
}

std::string NameOf(const v1::Candidate& candidate) {
  if (!candidate.name().empty()) return candidate.name();
  std::string name = candidate.has_pipeline() ? candidate.pipeline()
                     : candidate.has_recipe() ? candidate.recipe().name()
                                              : PresetName(candidate);
  return candidate.additions().empty() && candidate.settings().empty() ? name : name + ", changed";
}

}  // namespace

v1::Recipe PerUserRecipe(const std::vector<std::string>& pipelines) {
  v1::Recipe recipe = MakeRecipe("per_user", {{"pipelines", pipelines}});
  recipe.mutable_slots()->MergeFrom(Alone(v1::TASTE, "bias").slots());
  return recipe;
}

std::vector<v1::Preset> Presets() {
  std::vector<v1::Preset> presets;
  const auto add = [&](v1::Task task, const char* name, const char* help, v1::Recipe recipe) {
    v1::Preset& preset = presets.emplace_back();
    preset.set_task(task);
    preset.set_name(name);
    preset.set_help(help);
    *preset.mutable_recipe() = std::move(recipe);
  };
  add(v1::HOURS, "default",
      "Ridges on words, time phrases and metadata, combined by a small network.",
      StackedHours(true));
  add(v1::HOURS, "text", "The default, reading nothing but review text.", StackedHours(false));
  add(v1::HOURS, "logistic", "Tf-idf of stems, and a logistic regression for each hour.",
      Alone(v1::HOURS, "words > tfidf | logistic"));
  add(v1::HOURS, "patterns", "Tf-idf of stems, and a choice among the days seen in training.",
      MakeRecipe("patterns", {{"pipeline", {"words > tfidf | logistic(lambda=0.03)"}}}));
  add(v1::TASTE, "default",
      "Where people go next, by areas, co-visits, text and trends; and whether they will like it.",
      StackedTaste());
  add(v1::TASTE, "paper", "The write-up: the best of twelve classifiers for each heavy reviewer.",
      PerUserRecipe(PaperGrid()));
  add(v1::TASTE, "bias", "A baseline: the user's generosity and the restaurant's standing.",
      Alone(v1::TASTE, "bias"));
  add(v1::TASTE, "restaurant_mean", "A baseline: the restaurant's mean stars.",
      Alone(v1::TASTE, "restaurant_mean"));
  return presets;
}

absl::StatusOr<Recipe> RecipeOf(const Registry& registry, v1::Task task,
                                const v1::Candidate& candidate) {
  if (task != v1::HOURS && task != v1::TASTE)
    return absl::InvalidArgumentError("the task must be HOURS or TASTE");
  if (candidate.has_model()) return absl::InternalError("a model was not replaced by its recipe");
  v1::Recipe recipe = candidate.recipe();
  if (candidate.has_pipeline()) {
    const bool per_user = task == v1::TASTE && EndsInClassifier(registry, candidate.pipeline());
    recipe = per_user ? PerUserRecipe({candidate.pipeline()}) : Alone(task, candidate.pipeline());
  } else if (!candidate.has_recipe()) {
    ASSIGN_OR_RETURN(recipe, PresetRecipe(task, PresetName(candidate)));
  }
  recipe.mutable_slots()->MergeFrom(candidate.additions());
  for (const auto& [name, value] : candidate.settings()) (*recipe.mutable_settings())[name] = value;
  const auto forms = task == v1::HOURS ? HoursRecipes() : TasteRecipes();
  // This recipe keeps one copy of the word lists for its many pipelines.
  if (recipe.name() == "per_user") return Recipe::Check(registry, forms, recipe);
  const std::string positive = TakeSetting(recipe, kPositiveWords);
  const std::string negative = TakeSetting(recipe, kNegativeWords);
  ASSIGN_OR_RETURN(Recipe checked, Recipe::Check(registry, forms, recipe));
  return WithWordLists(std::move(checked), positive, negative);
}

absl::StatusOr<v1::Candidate> Resolve(const Registry& registry, v1::Task task,
                                      const v1::Candidate& candidate) {
  ASSIGN_OR_RETURN(const Recipe recipe, RecipeOf(registry, task, candidate));
  v1::Candidate resolved;
  resolved.set_name(NameOf(candidate));
  *resolved.mutable_recipe() = recipe.ToProto();
  return resolved;
}

}  // namespace maitre
