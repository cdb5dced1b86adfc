// Chi-square selection, sentiment shares and topics.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "engine/text/corpus.h"
#include "tests/plugins/random_data.h"

namespace maitre {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

// The sum of (observed - expected)^2 / expected over each output's four cells.
double ChiSquare(const Data& data, uint32_t column) {
  double sum = 0;
  for (size_t output = 0; output < data.labels.outputs(); ++output) {
    double cells[2][2] = {};
    for (size_t row = 0; row < data.features.rows; ++row) {
      for (const int label : {0, 1}) {
        cells[data.At(row, column) > 0][label] += data.Weight(row, output, label) > 0;
      }
    }
    const double all = cells[0][0] + cells[0][1] + cells[1][0] + cells[1][1];
    for (const auto& side : cells) {
      for (const int label : {0, 1}) {
        const double expected = (side[0] + side[1]) * (cells[0][label] + cells[1][label]) / all;
        if (expected > 0) sum += std::pow(side[label] - expected, 2) / expected;
      }
    }
  }
  return sum;
}

TEST(Chi2, KeepsTheColumnsWithTheGreatestStatistic) {
  for (const Data& data : {Data(150, 60, 5).WithWeightsAndGaps(), Data(150, 60, 5).WithClasses()}) {
    std::vector<std::pair<double, uint32_t>> ranked;
    for (uint32_t column = 0; column < 60; ++column)
      ranked.emplace_back(-ChiSquare(data, column), column);
    std::ranges::sort(ranked);
    Instance chi2 = Make("chi2(k=10)");
    Data kept = data;
    Ok(chi2.Fit({.blocks = {data.features.View()}, .labels = &data.labels}, {}, &kept.features));
    ASSERT_EQ(kept.features.columns, 10);
    std::set<uint32_t> wanted;
    std::set<uint32_t> sources;
    for (uint32_t column = 0; column < 10; ++column) {
      const uint32_t source = Ok(chi2.Describe(column)).source.value();
      for (size_t row = 0; row < 150; ++row) ASSERT_EQ(kept.At(row, column), data.At(row, source));
      sources.insert(source);
      wanted.insert(ranked[column].second);
    }
    EXPECT_EQ(sources, wanted);
  }
}

TEST(Chi2, KeepsAllOfTooFewAndNeedsLabels) {
  const Data data(30, 20, 2);
  Block kept;
  Ok(Make("chi2(k=21)").Fit({.blocks = {data.features.View()}, .labels = &data.labels}, {}, &kept));
  EXPECT_EQ(kept, data.features);
  EXPECT_THAT(Make("chi2").Fit({.blocks = {data.features.View()}}, {}, &kept).ToString(),
              HasSubstr("needs labels"));
}

// The shares in a text with no stars, after a fit on it and on 20 reviews of each other text.
std::vector<float> Shares(const std::string& step, const char* liked, const char* disliked,
                          const char* text) {
  Snapshot::Builder builder;
  v1::Business business;
  for (const char* id : {"a", "b"}) {
    business.set_business_id(id);
    builder.Add(business);
  }
  builder.Add(Review{.key = "new", .business_id = "a", .text = text});
  for (int i = 0; i < 40; ++i) {
    const std::string key = std::to_string(i);
    builder.Add(Review{
        .key = key, .business_id = "b", .text = i % 2 ? liked : disliked, .stars = 3.0F + i % 2});
  }
  const Snapshot snapshot = std::move(builder).Build();
  const Corpus corpus(snapshot, {0, 1});
  Block shares;
  Ok(Make(step).Fit({.corpus = &corpus.view(), .rows = corpus.rows()}, {}, &shares));
  return {shares.Row(0).begin(), shares.Row(0).end()};
}

TEST(Sentiment, CountsTheWordsOfItsLists) {
  EXPECT_THAT(Shares(R"(sentiment(positive="Good  fine", negative="won't"))", "x", "y",
                     "GOOD, good food. Won’t go"),
              ElementsAre(40, 20));
}

TEST(Sentiment, LearnsFromStarsAListThatItIsNotGiven) {
  const auto shares = [](const char* step) {
    return Shares(step, "superb soup", "soggy soup", "superb superb soggy soup soup");
  };
  EXPECT_THAT(shares("sentiment"), ElementsAre(40, 20));
  EXPECT_THAT(shares("sentiment(negative=soup, scale=5)"), ElementsAre(2, 2));
}

// Each row mixes two of six topics, and each topic has 30 words of its own.
struct PlantedTopics {
  static constexpr uint32_t kTopics = 6;
  static constexpr uint32_t kWordsEach = 30;

  PlantedTopics(uint32_t rows, int seed)
      : counts(Block::Dense(rows, kTopics * kWordsEach)), shares(Block::Dense(rows, kTopics)) {
    std::mt19937 random(seed);
    for (size_t row = 0; row < rows; ++row) {
      const size_t major = random() % kTopics;
      const size_t minor = random() % kTopics;
      for (int word = 0; word < 100; ++word) {
        const size_t topic = word < 70 ? major : minor;
        ++counts.Row(row)[topic * kWordsEach + random() % kWordsEach];
        shares.Row(row)[topic] += 0.01;
      }
    }
  }

  Block counts;
  Block shares;
};

// The greatest error in any share of some new rows.
float WorstShare(const Instance& lda) {
  const PlantedTopics unseen(50, 2);
  const Block found = Ok(lda.Apply({.blocks = {unseen.counts.View()}}, {}));
  float worst = 0;
  for (size_t planted = 0; planted < PlantedTopics::kTopics; ++planted) {
    Block word = Block::Dense(1, unseen.counts.columns);
    word.values[planted * PlantedTopics::kWordsEach] = 1;
    const std::vector<float> of_word = Ok(lda.Apply({.blocks = {word.View()}}, {})).values;
    const size_t topic = std::ranges::max_element(of_word) - of_word.begin();
    for (size_t row = 0; row < 50; ++row)
      worst = std::max(worst, std::abs(found.Row(row)[topic] - unseen.shares.Row(row)[planted]));
  }
  return worst;
}

TEST(Lda, RecoversPlantedTopicsInNewRows) {
  // The larger set is sampled in several cells at once.
  for (const uint32_t rows : {200, 1600}) {
    const PlantedTopics training(rows, 1);
    const auto fit = [&](Instance& lda, const Job& job) {
      Block shares;
      Ok(lda.Fit({.blocks = {training.counts.View()}}, job, &shares));
      return shares;
    };
    // With no topic to spare, about one chain in three settles with two planted ones merged.
    int recovered = 0;
    for (uint64_t seed = 0; seed < 10; ++seed) {
      Instance lda = Make("lda(topics=6)");
      const Block shares = fit(lda, {.seed = seed});
      recovered += WorstShare(lda) < 0.02;
      if (seed > 0) continue;
      Instance on_threads = Make("lda(topics=6)");
      EXPECT_EQ(fit(on_threads, {.parallel = true}), shares);
    }
    EXPECT_GE(recovered, 3);
  }
}

TEST(Lda, GivesAnEmptyRowEqualSharesAndRefusesWhatIsNoCount) {
  Block shares;
  const auto fit = [&](float value) {
    const Block block = {.rows = 2, .columns = 1, .values = {0, value}};
    return Make("lda(topics=4)").Fit({.blocks = {block.View()}}, {}, &shares);
  };
  Ok(fit(3));
  EXPECT_THAT(shares.Row(0), Pointwise(FloatNear(1e-6), {0.25, 0.25, 0.25, 0.25}));
  EXPECT_THAT(fit(-1).ToString(), HasSubstr("takes counts"));
  EXPECT_THAT(fit(1e9).ToString(), HasSubstr("at most 200 million"));
}

}  // namespace
}  // namespace maitre
