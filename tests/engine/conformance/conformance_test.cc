#include "engine/conformance/conformance.h"

#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string> Broken(const Registry& registry, const std::string& step) {
  static const auto data = Ok(TrialData::Make(Plugins()));
  std::vector<std::string> broken;
  for (const Finding& finding : CheckConformance(Ok(Step::Parse(registry, step)), *data)) {
    if (!finding.result.ok()) broken.push_back(finding.promise + ": " + finding.result.ToString());
  }
  return broken;
}

TEST(Conformance, EveryBuiltInComponentConforms) {
  for (const v1::Component& component : Plugins().Describe()) {
    EXPECT_THAT(Broken(Plugins(), component.name()), IsEmpty()) << component.name();
  }
}

TEST(Conformance, SoDoTheirOtherPaths) {
  for (const char* step : {"words(ngrams=3, count=reviews, stem=none)",
                           "tfidf(tf=log, idf=plain, length=0)",
                           "words(count=share)",
                           "chi2(k=5)",
                           "metadata(attributes=\"price outdoor_seating\")",
                           "lda(topics=3)",
                           "sentiment(positive=\"good great\")",
                           "forest(trees=10, leaf=3, depth=4, columns=0.5)",
                           "naive_bayes(model=bernoulli)",
                           "naive_bayes(model=gaussian)",
                           "knn(k=5, metric=euclidean)",
                           "perceptron(weights=last)",
                           "companions(by=stars)",
                           "ridge(rank=2)",
                           "kernel_ridge(solver=iterative)",
                           "tfidf(burst=0.3, slack=1)",
                           "ridge(solver=iterative)",
                           "ridge(solver=exact)",
                           "xgboost(trees=10, rows=0.5)",
                           "ridge(bits=16)",
                           "kernel_ridge(bits=16, landmarks=10, directions=3)"}) {
    EXPECT_THAT(Broken(Plugins(), step), IsEmpty()) << step;
  }
}

TEST(Conformance, FindsEachPlantedFault) {
  Registry registry;
  Ok(registry.Add(FAULTY_PLUGINS "/careless.so"));
  EXPECT_THAT(Broken(registry, "forgetful"), ElementsAre(HasSubstr("saved and loaded")));
  EXPECT_THAT(Broken(registry, "by_id"), ElementsAre(HasSubstr("its ids")));
  EXPECT_THAT(Broken(registry, "peeking"), ElementsAre(HasSubstr("raw text")));
  EXPECT_THAT(Broken(registry, "overreaching"), ElementsAre(HasSubstr("no attributes")));
  EXPECT_THAT(Broken(registry, "not_a_number"), ElementsAre(HasSubstr("not a number")));
  EXPECT_THAT(Broken(registry, "cheat"), ElementsAre(HasSubstr("coin tosses")));
}

}  // namespace
}  // namespace maitre
