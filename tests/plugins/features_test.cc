#include <cmath>
#include <map>

#include "engine/text/corpus.h"
#include "maitre/hash.h"
#include "maitre/vocabulary.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;
using Named = std::map<std::string, float>;

// The features of one restaurant, by name.
Named Extract(const std::string& step, std::vector<const char*> texts, v1::Business business = {}) {
  Snapshot::Builder builder;
  builder.Add(business);
  for (const char* text : texts) builder.Add(Review{.key = text, .text = text});
  const Snapshot snapshot = std::move(builder).Build();
  const Corpus corpus(snapshot, {0});
  Instance extractor = Make(step);
  Block block;
  Ok(extractor.Fit({.corpus = &corpus.view(), .rows = corpus.rows()}, {}, &block));
  Named named;
  for (size_t i = 0; i < block.values.size(); ++i)
    named[Ok(extractor.Describe(block.indices[i])).name] = block.values[i];
  return named;
}

Block Transform(const std::string& step, const Block& block) {
  Block result;
  Ok(Make(step).Fit({.blocks = {block.View()}}, {}, &result));
  return result;
}

TEST(Words, CountsStemsFourWays) {
  const std::vector<const char*> texts = {"The tacos, the taco!", "Tacos closed"};
  EXPECT_EQ(Extract("words(min_rows=1)", texts), (Named{{"taco", 3}, {"close", 1}}));
  EXPECT_EQ(Extract("words(min_rows=1, count=reviews)", texts), (Named{{"taco", 2}, {"close", 1}}));
  EXPECT_EQ(Extract("words(min_rows=1, count=once, stem=none, stop=none)", texts),
            (Named{{"the", 1}, {"tacos", 1}, {"taco", 1}, {"closed", 1}}));
  EXPECT_EQ(Extract("words(min_rows=1, count=share)", texts), (Named{{"taco", 1}, {"close", 0.5}}));
  EXPECT_EQ(Extract("words(min_rows=2)", texts), Named());
}

TEST(Words, RunsSkipStopWordsAndStayInASentence) {
  EXPECT_EQ(Extract("words(min_rows=1, ngrams=3, shortest=2)", {"Soup of the day rocks. Go"}),
            (Named{{"soup dai", 1}, {"dai rock", 1}, {"soup dai rock", 1}}));
}

TEST(Metadata, ReadsOnlyTheAttributesThatItIsToldTo) {
  v1::Business business;
  business.mutable_attributes()->insert({{"price", "$$"}, {"Wi-Fi", "Free"}, {"owner", "Ann"}});
  EXPECT_EQ(Extract("metadata", {}, business), Named());
  EXPECT_EQ(Extract(R"(metadata(attributes="price wifi absent", attribute=2))", {}, business),
            (Named{{"attribute: price=$$", 2}, {"attribute: wifi=free", 2}}));
}

TEST(TimePairs, PairsAnAnchorWithItsNeighbours) {
  EXPECT_EQ(Extract("time_pairs(min_rows=1, reach=1)", {"We had brunch outside today"}),
            (Named{{"brunch had", 1}, {"brunch outsid", 1}}));
}

TEST(TimeRules, ReadsStatements) {
  for (const auto& [text, statement] : std::vector<std::pair<const char*, const char*>>{
           {"They are closed on Mondays", "closed on Monday"},
           {"Open till midnight", "closes at 12am"},
           {"They don't open until 5", "opens at 5pm"},
           {"It closes at 9:30", "closes at 9pm"},
           {"opens at 7", "opens at 7am"},
           {"Only open for lunch", "only: lunch"},
           {"Closed in the mornings", "closed: morning"},
           {"We came around noon", "visit at 12pm"},
           {"A 24/7 diner", "open 24 hours"}}) {
    EXPECT_EQ(Extract("time_rules", {text}), (Named{{statement, 1}})) << text;
  }
  EXPECT_EQ(Extract("time_rules", {"Close to my Sunday market. It closed. Sad"}), Named());
  EXPECT_EQ(Extract("time_rules", {"Sunday brunch, Sunday brunch!", "Sunday."}),
            (Named{{"visit on Sunday", 2}, {"brunch on Sunday", 1}}));
}

TEST(Metadata, NamesAgreeAcrossSpellings) {
  v1::Business business;
  business.set_name("ROSA’S  Grill!");
  business.set_city("Aurora");
  business.set_state("CO");
  EXPECT_EQ(Extract("chain", {}, business), (Named{{"chain: rosas grill", 1}}));
  EXPECT_EQ(Extract("area", {}, business), (Named{{"city: aurora, co", 1}}));
  EXPECT_EQ(Extract("chain", {}), Named());
}

TEST(Metadata, NamesAgreeInAnyLetterCaseOfAnyAlphabet) {
  v1::Business business;
  for (const char* name : {"CAFÉ Ölmühle", "Café ÖLMÜHLE!", "Cafe\u0301 Ölmühle"}) {
    business.set_name(name);
    EXPECT_EQ(Extract("chain", {}, business), (Named{{"chain: café ölmühle", 1}})) << name;
  }
}

TEST(Metadata, AStateFromBeforeUnicodeFoldingStillMatchesItsNames) {
  // Version 0.1 stored the vocabulary alone, with only ASCII letters in lower case.
  sdk::Vocabulary vocabulary;
  for (const char* name : {"chain: café", "chain: cafÉ"}) vocabulary.Add(sdk::Hash(name), name);
  std::string own;
  sdk::State([&](std::string_view piece) { own += piece; })(vocabulary);
  uint32_t version = 1;
  uint32_t columns = 2;
  std::string stored;
  sdk::State([&](std::string_view piece) { stored += piece; })(version, columns, own);
  Instance chain = Make("chain");
  sdk::State{std::string_view(stored)}(chain);

  for (const auto& [name, column] : {std::pair{"Café", 0U}, {"CAFÉ", 1U}}) {
    v1::Business business;
    business.set_name(name);
    Snapshot::Builder builder;
    builder.Add(business);
    const Snapshot snapshot = std::move(builder).Build();
    const Corpus corpus(snapshot, {0});
    const Block found = Ok(chain.Apply({.corpus = &corpus.view(), .rows = corpus.rows()}, {}));
    EXPECT_EQ(found.indices, std::vector{column}) << name;
  }
}

TEST(Tfidf, FollowsItsFormulas) {
  const Block counts = {2, 2, {0, 2, 3}, {0, 1, 0}, {3, 4, 1}};
  const float rare = 4 * (1 + std::log(1.5F));
  const float length = std::hypot(3, rare);
  EXPECT_THAT(Transform("tfidf", counts).values,
              Pointwise(FloatNear(1e-6), {3 / length, rare / length, 1.0F}));
  EXPECT_THAT(Transform("tfidf(idf=plain, length=0)", counts).values,
              Pointwise(FloatNear(1e-6), {0.0F, 4 * std::log(2.0F), 0.0F}));
}

TEST(Tfidf, BurstFavoursColumnsThatFewRowsUseMuch) {
  // Every row has the same size, and holds every column.
  const Block counts = {.rows = 2, .columns = 3, .values = {10, 19, 1, 10, 1, 19}};
  const Block weighted = Transform("tfidf(burst=1, length=0)", counts);
  EXPECT_FLOAT_EQ(weighted.values[0], 10);
  EXPECT_FLOAT_EQ(weighted.values[2], 2 * 81 / 20.0);
}

TEST(Whiten, GivesUncorrelatedColumnsOfEqualSpread) {
  const Block white =
      Transform("whiten(length=2)", {.rows = 4, .columns = 2, .values = {1, 1, 2, 3, 3, 2, 9, 8}});
  float products[3] = {};
  for (size_t row = 0; row < 4; ++row) {
    for (size_t i = 0; i < 3; ++i)
      products[i] += white.Row(row)[i / 2] * white.Row(row)[(i + 1) / 2] / 4;
  }
  EXPECT_THAT(products, Pointwise(FloatNear(1e-3), {2, 0, 2}));
}

TEST(Occasions, AWordCarriesTheOccasionsThatItWasSeenWith) {
  Snapshot::Builder builder;
  builder.Add(v1::Business());
  for (int i = 0; i < 40; ++i) {
    builder.Add(Review{.key = "a" + std::to_string(i),
                       .text = i % 2 == 0 ? "waffles breakfast" : "steaks dinner"});
  }
  builder.Add(Review{.key = "b", .text = "waffles"});
  const Snapshot snapshot = std::move(builder).Build();
  const Corpus corpus(snapshot, {0});
  Instance occasions = Make("occasions");
  Block block;
  Ok(occasions.Fit({.corpus = &corpus.view(), .rows = corpus.rows()}, {}, &block));
  block = Ok(occasions.Apply(
      {.corpus = &corpus.view(), .rows = {{corpus.rows()[0].reviews + 40, 1, 0}}}, {}));
  Named lifts;
  for (uint32_t i = 0; i < block.columns; ++i)
    lifts[Ok(occasions.Describe(i)).name] = block.values[i];
  EXPECT_GT(lifts.at("breakfast"), 0);
  EXPECT_LT(lifts.at("dinner supper"), 0);
  EXPECT_EQ(lifts.at("brunch"), 0);
}

TEST(Unit, CentresAllButEmptyRows) {
  EXPECT_EQ(Transform("unit(length=2)", {.rows = 3, .columns = 1, .values = {5, 0, 9}}).values,
            (std::vector<float>{-2, 0, 2}));
}

}  // namespace
}  // namespace maitre
