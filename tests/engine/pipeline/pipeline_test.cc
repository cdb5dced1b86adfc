#include "engine/pipeline/pipeline.h"

#include <filesystem>
#include <random>

#include "engine/pipeline/calibration.h"
#include "engine/pipeline/classifier.h"
#include "engine/pipeline/features.h"
#include "engine/pipeline/spelling.h"
#include "engine/presets.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using enum absl::StatusCode;

absl::StatusOr<Pipeline> Check(const std::string& spelling) {
  v1::Pipeline pipeline;
  pipeline.set_spelling(spelling);
  return Pipeline::Check(Plugins(), pipeline);
}

TEST(Pipeline, SpellsOutEveryParameter) {
  EXPECT_EQ(Ok(Check(" chain>unit+ area( )|group_mean( shrink = 1e+2 )")).Spelling(),
            "chain(words=0, within=world) > unit(length=1) + area(by=postal_code, km=2) | "
            "group_mean(shrink=1e+2)");
}

TEST(Pipeline, ErrorsSayWhatWouldBeRight) {
  for (const auto& [spelling, message] : std::vector<std::pair<const char*, const char*>>{
           {"", "name of a component at column 1"},
           {"words > > tfidf", "at column 9"},
           {"words(stem=none", "expected \",\" or \")\""},
           {"words(stem=none, stem=porter)", "only one value of stem"},
           {"wrods", "the known components are affinity, area"},
           {"words(stemmer=none)", "it has stem, stop"},
           {"words(stem=snowball)", "stem must be porter or none"},
           {"words(ngrams=1.5)", "an integer from 1 to 3"},
           {"words | ridge(lambda=nan)", "lambda must be a number"},
           {"tfidf | ridge", "tfidf is a transform"},
           {"words > ridge", "ridge is a classifier"},
           {"words | tfidf", "tfidf is a transform"},
           {"nearby", "needs features"}}) {
    EXPECT_THAT(Check(spelling), Fails(kInvalidArgument, message)) << spelling;
  }
}

TEST(Spelling, AnyValueSurvivesQuoting) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 500; ++trial) {
    std::string value;
    for (int i = trial % 8; i > 0; --i) value += "a \"\\,()|>+=\n"[random() % 12];
    const auto parts = Ok(ParseSpelling("x(v=" + SpellValue(value) + ") | y"));
    EXPECT_EQ(parts.branches(0).steps(0).parameters().at("v"), value);
  }
}

TEST(Features, BranchesShareACommonStart) {
  Features features;
  const auto first = features.Add(Ok(Check("words > tfidf + chain")));
  const auto second = features.Add(Ok(Check("words(stem=porter) > tfidf + words > tfidf(tf=log)")));
  EXPECT_EQ(first.nodes, (std::vector<size_t>{1, 2}));
  EXPECT_EQ(second.nodes, (std::vector<size_t>{1, 3}));
}

TEST(Registry, RefusalsNameBothSides) {
  Registry registry;
  EXPECT_THAT(registry.Add(FAULTY_PLUGINS "/from_the_future.so"),
              Fails(kFailedPrecondition, "ABI 99, and this server has ABI 1"));
  Ok(registry.Add(FAULTY_PLUGINS "/careless.so"));
  EXPECT_THAT(registry.Add(FAULTY_PLUGINS "/careless.so"),
              Fails(kFailedPrecondition, "\"forgetful\" is also provided by"));
  EXPECT_THAT(registry.Add(__FILE__), Fails(kFailedPrecondition, "cannot load"));
  EXPECT_THAT(Registry::Load({FAULTY_PLUGINS "/absent"}),
              Fails(kFailedPrecondition, "plugin folder"));
}

TEST(Presets, AllResolveAndStayResolved) {
  for (const v1::Preset& preset : Presets()) {
    v1::Candidate candidate;
    candidate.set_preset(preset.name());
    const v1::Candidate once = Ok(Resolve(Plugins(), preset.task(), candidate));
    EXPECT_EQ(Ok(Resolve(Plugins(), preset.task(), once)).DebugString(), once.DebugString());
  }
}

TEST(Presets, AdditionsMustFitTheirSlot) {
  const auto add = [](const char* slot, const char* spelling) {
    v1::Candidate candidate;
    candidate.add_additions()->set_name(slot);
    candidate.mutable_additions(0)->add_pipelines()->set_spelling(spelling);
    return Resolve(Plugins(), v1::HOURS, candidate);
  };
  EXPECT_THAT(Ok(add("views", "area | ridge")).DebugString(),
              ::testing::ContainsRegex(R"(area\(.*\) \| ridge\()"));
  EXPECT_THAT(add("veiws", "area | ridge"),
              Fails(kInvalidArgument, "views, text_views, clues, combiner"));
  EXPECT_THAT(add("views", "bias"), Fails(kInvalidArgument, "features and a classifier"));
  EXPECT_THAT(add("combiner", "ridge"), Fails(kInvalidArgument, "at most 1"));
}

TEST(Classifier, CutsAViewOfSomeRowsIntoTheRightFolds) {
  Block whole = Block::Dense(60, 1);
  Block copy = Block::Dense(30, 1);
  Labels labels = {Block::Dense(30, 1)};
  std::vector<uint32_t> rows;
  for (uint32_t i = 0; i < copy.rows; ++i) {
    whole.values[rows.emplace_back(59 - 2 * i)] = copy.values[i] = i % 7;
    labels.values.values[i] = i % 7 > 3;
  }
  const Step step = Ok(Step::Parse(Plugins(), "linear_svm"));
  EXPECT_EQ(Ok(Classifier(step).FitOutOfFold(SelectRows({whole.View()}, rows), labels, {})).values,
            Ok(Classifier(step).FitOutOfFold({copy.View()}, labels, {})).values);
}

TEST(Recipe, KeepsRawTextUnlessEveryExtractorIgnoresIt) {
  EXPECT_FALSE(Ok(RecipeOf(Plugins(), v1::HOURS, {})).ReadsRawText());
  Registry registry = Plugins();
  Ok(registry.Add(FAULTY_PLUGINS "/careless.so"));
  v1::Candidate candidate;
  candidate.set_pipeline("words + by_id | ridge");
  EXPECT_TRUE(Ok(RecipeOf(registry, v1::HOURS, candidate)).ReadsRawText());
}

TEST(Calibration, RecoversAPlantedCurve) {
  std::mt19937 random(6);
  std::uniform_real_distribution<float> uniform;
  const Calibration planted = {4, -1.5};
  std::vector<float> scores;
  std::vector<float> labels;
  for (int i = 0; i < 20000; ++i) {
    const float score = scores.emplace_back(uniform(random));
    labels.push_back(i % 10 == 0 ? NAN : uniform(random) < planted(score));
  }
  const Calibration found = Calibration::Fit(scores, labels);
  EXPECT_NEAR(found.slope, 4, 0.2);
  EXPECT_NEAR(found.intercept, -1.5, 0.1);
}

}  // namespace
}  // namespace maitre
