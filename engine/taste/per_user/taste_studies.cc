#include "engine/taste/per_user/taste_studies.h"

#include "absl/strings/str_cat.h"
#include "engine/presets.h"

namespace maitre {
namespace {

// The write-up asked for 500, which few datasets have.
constexpr int kPaperUserReviews = 50;
constexpr char kPaperUsers[] = "1000";

}  // namespace

std::vector<std::string> PaperGrid() {
  const std::string words = "words(stem=none, min_rows=1)";
  const std::string tfidf = "words(stem=none, stop=none, ngrams=2, shortest=2, min_rows=1) > tfidf";
  // For the 100 heaviest users, 10, 20 and 40 sweeps give the same AUC on validation data.
  const std::string topical = absl::StrCat(tfidf, " + ", words, " > lda(iterations=20)");
  std::vector<std::string> grid;
  for (const std::string& features :
       {absl::StrCat("sentiment + ", topical, " + ", words, " > tfidf > lsi(topics=50)"),
        std::string("sentiment"), "sentiment + " + tfidf, topical}) {
    for (const char* classifier : {"naive_bayes(model=multinomial)", "forest", "linear_svm"})
      grid.push_back(absl::StrCat(features, " | ", classifier));
  }
  return grid;
}

std::vector<v1::Study> TasteStudies() {
  v1::Study study;
  study.set_task(v1::TASTE);
  study.set_name("paper");
  study.set_help("The write-up's twelve classifiers for each user, and a sweep of its threshold.");
  v1::Candidate& candidate = *study.add_candidates();
  candidate.set_name("paper");
  *candidate.mutable_recipe() = PerUserRecipe(PaperGrid());
  (*candidate.mutable_recipe()->mutable_settings())["users"] = kPaperUsers;
  study.mutable_protocol()->mutable_taste()->set_min_user_reviews(kPaperUserReviews);
  study.mutable_protocol()->mutable_taste()->set_at_random(true);
  v1::Sweep& sweep = *study.add_sweeps();
  sweep.set_method(v1::Sweep::CURVE);
  sweep.set_parameter("threshold");
  for (const char* value : {"0.5", "0.6", "0.7", "0.8", "0.9"}) sweep.add_values(value);
  return {study};
}

}  // namespace maitre
