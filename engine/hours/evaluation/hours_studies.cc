#include "engine/hours/evaluation/hours_studies.h"

#include <string>

#include "absl/strings/str_cat.h"

namespace maitre {
namespace {

constexpr char kPaperRestaurants[] = "1000";
constexpr char kPaperTfidf[] = " > tfidf(idf=plain)";
constexpr char kBernoulli[] = "naive_bayes(model=bernoulli)";

struct Method {
  const char* name;
  const char* weighting;
  const char* classifier;
  bool on_patterns = true;
};

constexpr Method kMethods[] = {
    {"bernoulli", "", kBernoulli},         {"multinomial", "", "naive_bayes(model=multinomial)"},
    {"knn", kPaperTfidf, "knn"},           {"svm", kPaperTfidf, "svm", false},
    {"logistic", kPaperTfidf, "logistic"}, {"perceptron", kPaperTfidf, "perceptron"},
};

v1::Study NewStudy(const char* name, const char* help) {
  v1::Study study;
  study.set_task(v1::HOURS);
  study.set_name(name);
  study.set_help(help);
  return study;
}

v1::Recipe& AddCandidate(v1::Study& study, const std::string& name, const std::string& pipeline,
                         const char* recipe_name = "direct") {
  v1::Candidate& candidate = *study.add_candidates();
  candidate.set_name(name);
  v1::Recipe& recipe = *candidate.mutable_recipe();
  recipe.set_name(recipe_name);
  recipe.add_slots()->set_name("pipeline");
  recipe.mutable_slots(0)->add_pipelines()->set_spelling(pipeline);
  return recipe;
}

v1::Sweep& AddSweep(v1::Study& study, v1::Sweep::Method method, const char* parameter,
                    const std::vector<std::string>& values) {
  v1::Sweep& sweep = *study.add_sweeps();
  sweep.set_method(method);
  sweep.set_parameter(parameter);
  sweep.mutable_values()->Assign(values.begin(), values.end());
  return sweep;
}

v1::Study Paper() {
  v1::Study study = NewStudy("paper", "The paper's methods, tuned, with and without chi-square.");
  for (const bool patterns : {false, true}) {
    for (const Method& method : kMethods) {
      if (patterns && !method.on_patterns) continue;
      for (const bool chi2 : {false, true}) {
        v1::Recipe& recipe = AddCandidate(
            study,
            absl::StrCat(patterns ? "patterns " : "hourly ", method.name, chi2 ? " chi2" : ""),
            absl::StrCat("words", chi2 ? " > chi2" : "", method.weighting, " | ",
                         method.classifier),
            patterns ? "patterns" : "direct");
        (*recipe.mutable_settings())["restaurants"] = kPaperRestaurants;
        (*recipe.mutable_settings())["decision"] = "own";
      }
    }
  }
  AddSweep(study, v1::Sweep::BISECTION, "chi2.k",
           {"25", "50", "100", "200", "400", "800", "1600", "3200", "6400", "12800"});
  AddSweep(study, v1::Sweep::GRID, "naive_bayes.alpha", {"0.01", "0.1", "1", "10", "100"});
  AddSweep(study, v1::Sweep::GRID, "knn.k", {"1", "5", "15", "50", "240"});
  AddSweep(study, v1::Sweep::GRID, "svm.c", {"1", "3", "10"});
  AddSweep(study, v1::Sweep::GRID, "logistic.lambda", {"0.0003", "0.003", "0.03", "0.3"});
  return study;
}

v1::Study LearningCurve() {
  v1::Study study = NewStudy("learning_curve", "Training and test error by training set size.");
  AddCandidate(study, "bernoulli", absl::StrCat("words | ", kBernoulli));
  study.add_candidates()->set_preset("logistic");
  AddSweep(study, v1::Sweep::CURVE, "restaurants", {"100", "250", "500", "1000", "2000", "4000"})
      .set_one_standard_error(true);
  study.mutable_protocol()->mutable_hours()->set_folds(5);
  study.mutable_protocol()->mutable_hours()->set_training_error(true);
  return study;
}

v1::Study Chi2() {
  v1::Study study = NewStudy("chi2", "Error by the number of words that chi-square keeps.");
  AddCandidate(study, "bernoulli", absl::StrCat("words > chi2 | ", kBernoulli));
  AddSweep(study, v1::Sweep::CURVE, "chi2.k", {"10", "30", "100", "300", "1000", "3000", "10000"});
  return study;
}

// A curve through logistic regression on tf-idf, the paper's best method.
v1::Study LogisticCurve(const char* name, const char* help, const char* parameter,
                        const std::vector<std::string>& values) {
  v1::Study study = NewStudy(name, help);
  study.add_candidates()->set_preset("logistic");
  AddSweep(study, v1::Sweep::CURVE, parameter, values);
  return study;
}

v1::Study Blocks() {
  v1::Study study = NewStudy("blocks", "Forward and backward selection of feature blocks.");
  for (const auto& [name, method] :
       {std::pair{"forward", v1::Sweep::FORWARD}, {"backward", v1::Sweep::BACKWARD}}) {
    AddCandidate(study, name,
                 "words > tfidf + time_pairs > tfidf + time_rules > tfidf + metadata > unit | "
                 "ridge(lambda=2)");
    AddSweep(study, method, "", {}).add_candidates(name);
  }
  return study;
}

}  // namespace

std::vector<v1::Study> HoursStudies() {
  return {Paper(),
          LearningCurve(),
          Chi2(),
          LogisticCurve("ngrams", "Words, bigrams and trigrams.", "words.ngrams", {"1", "2", "3"}),
          LogisticCurve("false_open", "Error against false-open, as closed hours weigh more.",
                        "false_open_weight", {"0.5", "1", "1.5", "2", "3", "5", "10"}),
          LogisticCurve("min_reviews", "Learning only from much-reviewed restaurants.",
                        "min_reviews", {"0", "5", "10", "20", "50"}),
          LogisticCurve("counts", "Ways to count words, some blind to the number of reviews.",
                        "words.count", {"uses", "reviews", "share", "once"}),
          Blocks()};
}

}  // namespace maitre
