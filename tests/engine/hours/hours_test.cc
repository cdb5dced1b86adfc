#include <tbb/task_arena.h>

#include <random>

#include "engine/evaluation/split.h"
#include "engine/hours/hours_model.h"
#include "engine/hours/training_choice.h"
#include "engine/learning.h"
#include "engine/presets.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using enum absl::StatusCode;

absl::StatusOr<TrainedModel> TrainHours(const Snapshot& snapshot) {
  v1::TrainRequest request;
  request.set_task(v1::HOURS);
  return Train(Plugins(), request, snapshot);
}

const std::string& Artifact() {
  static const std::string artifact = Ok(TrainHours(Sample())).artifact;
  return artifact;
}

v1::Evaluation EvaluateOn(const Snapshot& snapshot, std::vector<const char*> pipelines,
                          bool validation = false) {
  v1::EvaluateRequest request;
  request.set_task(v1::HOURS);
  request.set_validation(validation);
  for (const char* pipeline : pipelines) request.add_candidates()->set_pipeline(pipeline);
  return Ok(Evaluate(Plugins(), request, snapshot));
}

TEST(Hours, RecipesLearnThePlantedHours) {
  const v1::Evaluation stacked = EvaluateOn(Sample(), {});
  const double majority = Figure(stacked, "majority week", "error");
  EXPECT_LT(Figure(stacked, "default", "error"), 0.5 * majority);
  EXPECT_LT(Figure(stacked, "default", "error", "given tuesday"),
            0.7 * Figure(stacked, "default", "error"));
  for (const char* metric : {"times_exact", "closed_f1", "openings_off_the_hour"})
    EXPECT_GT(Figure(stacked, "default", metric), Figure(stacked, "majority week", metric) + 0.1);
  for (const char* pipeline : {"words > tfidf | logistic", "words > tfidf > lsi | ridge"}) {
    const v1::Evaluation direct = EvaluateOn(Sample(), {pipeline});
    EXPECT_LT(Figure(direct, pipeline, "error"), 0.65 * majority);
    EXPECT_LT(Figure(direct, pipeline, "log_loss"), Figure(direct, "majority week", "log_loss"));
  }
}

TEST(Hours, ValidationNeverReadsTheTestPart) {
  const Snapshot without = Edited(Sample(), [](Review& review) {
    return PartOf(review.business_id, 5) != Part::kTest ||
           !ListsHours(Sample().businesses()[*Sample().Find(review.business_id)]);
  });
  EXPECT_TRUE(EvaluateOn(without, {}, true).DebugString() ==
              EvaluateOn(Sample(), {}, true).DebugString());
}

TEST(Hours, ASampleLoadedAloneTrainsTheSameModel) {
  v1::TrainRequest request;
  request.set_task(v1::HOURS);
  request.mutable_candidate()->set_preset("logistic");
  (*request.mutable_candidate()->mutable_settings())["restaurants"] = "120";
  const std::vector<std::string> ids = NeededForTraining(
      Ok(RecipeOf(Plugins(), v1::HOURS, request.candidate())), Sample().businesses());
  const auto lists_hours = [](const std::string& id) {
    return ListsHours(Sample().businesses()[Sample().Find(id).value()]);
  };
  EXPECT_EQ(std::ranges::count_if(ids, lists_hours), 120);
  EXPECT_LT(ids.size(), 2 * 120);  // The others are for closures.
  Snapshot::Builder part;
  for (const std::string& id : ids) part.Add(Sample().businesses()[Sample().Find(id).value()]);
  for (const Review& review : Sample().reviews()) part.Add(review);
  EXPECT_TRUE(Ok(Train(Plugins(), request, std::move(part).Build())).artifact ==
              Ok(Train(Plugins(), request, Sample())).artifact);
}

TEST(Hours, OneThreadTrainsTheSameModel) {
  EXPECT_TRUE(tbb::task_arena(1).execute([] { return Ok(TrainHours(Sample())).artifact; }) ==
              Artifact());
}

TEST(Hours, AnAnswerIsTheSameAloneAsInABatch) {
  const auto model = Ok(HoursModel::Load(Plugins(), Artifact()));
  const auto batch = Ok(model->Predict(Sample()));
  for (size_t i = 0; i < batch.size(); i += 41) {
    Snapshot::Builder alone;
    alone.Add(Sample().businesses()[i]);
    for (const Review& review : Sample().ReviewsOf(i)) alone.Add(review);
    EXPECT_EQ(Ok(model->Predict(std::move(alone).Build()))[0].DebugString(),
              batch[i].DebugString());
  }
}

TEST(Hours, SaysWhenItHadNoText) {
  const auto model = Ok(HoursModel::Load(Plugins(), Artifact()));
  const auto answers = Ok(model->Predict(Edited(Sample(), [](Review&) { return false; })));
  EXPECT_EQ(answers[0].basis(), v1::PredictHoursResponse::SIMILAR_RESTAURANTS);
  EXPECT_EQ(answers[0].open_probability_size(), 168);
}

TEST(Hours, TrainingNamesTheMissingField) {
  EXPECT_THAT(TrainHours(Snapshot::Builder().Build()), Fails(kFailedPrecondition, "\"hours\""));
  EXPECT_THAT(TrainHours(Edited(Sample(), [](Review&) { return false; })),
              Fails(kFailedPrecondition, "\"text\""));
}

TEST(Artifact, AnyDamageIsRefused) {
  std::mt19937 random(9);
  for (int trial = 0; trial < 20; ++trial) {
    std::string damaged = Artifact();
    damaged[8 + random() % (damaged.size() - 8)] ^= 1 << trial % 8;
    EXPECT_THAT(HoursModel::Load(Plugins(), damaged), Fails(kDataLoss, "damaged"));
    EXPECT_THAT(HoursModel::Load(Plugins(), Artifact().substr(0, trial * trial * trial)),
                Fails(kDataLoss, "damaged"));
  }
  std::string newer = Artifact();
  newer[6] = 9;
  EXPECT_THAT(HoursModel::Load(Plugins(), newer), Fails(kFailedPrecondition, "format 9"));
  EXPECT_THAT(HoursModel::Load(Registry(), Artifact()),
              Fails(kFailedPrecondition, "needs a plugin"));
}

TEST(Decoder, PicksASeenDayOverARaggedOne) {
  Block weeks = Block::Dense(1, Week::kHours);
  for (int day = 0; day < 7; ++day) std::fill_n(&weeks.values[24 * day + 11], 10, 1);
  Decoder decoder;
  decoder.Fit(weeks);
  std::vector<float> probabilities(Week::kHours, 0.1);
  std::fill_n(&probabilities[11], 10, 0.8);
  probabilities[15] = 0.4;
  const Intervals intervals = decoder.Decode(probabilities).ToIntervals();
  ASSERT_EQ(intervals.size(), 1);
  EXPECT_EQ(intervals[0].opens() + "-" + intervals[0].closes(), "11:00-21:00");
  EXPECT_EQ(decoder.Decode(probabilities, 0.9), Week());
}

}  // namespace
}  // namespace maitre
