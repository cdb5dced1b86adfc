// Operations, and the models and evaluations that they publish.
#include "storage/operations/queue.h"

#include <cmath>
#include <future>
#include <set>

#include "base/status.h"
#include "storage/evaluations/evaluations.h"
#include "storage/models/inventory.h"
#include "storage/models/models.h"
#include "storage/operations/operations.h"
#include "storage/postgres/change_listener.h"
#include "storage/writes/import.h"
#include "tests/status_matchers.h"
#include "tests/storage/database_fixture.h"

namespace maitre::storage {
namespace {

using enum absl::StatusCode;

class QueueTest : public DatabaseTest {
 protected:
  QueueTest() {
    const auto read = [](RecordSink& sink) -> absl::StatusOr<v1::ImportSummary> {
      v1::Business business;
      business.set_business_id("b");
      RETURN_IF_ERROR(sink.Add(business));
      return v1::ImportSummary();
    };
    Ok(Import(database_, "city", read));
    data_ = Ok(GetDataset(database_, "city")).newest();
    description_.set_name("m");
    description_.set_task(v1::HOURS);
  }

  int32_t Add(const std::string& request_id = "") {
    v1::Operation request;
    request.mutable_train()->set_dataset("city");
    return Ok(AddOperation(database_, request, request_id, data_)).id();
  }
  std::optional<Attempt> TryClaim(std::set<std::string> plugins = {}) {
    return Ok(Claim(database_, {"host:1", std::move(plugins)}));
  }
  Attempt Start() {
    Add();
    return TryClaim().value();
  }
  v1::Model Publish(absl::string_view artifact = "weights") {
    const Attempt attempt = Start();
    Ok(PublishModel(database_, attempt, description_, artifact));
    return Ok(GetOperation(database_, attempt.operation_id)).model();
  }

  DatasetRevision data_;
  v1::Model description_;
};

TEST_F(QueueTest, ARepeatedRequestIdGivesTheFirstOperation) {
  const int32_t first = Add("once");
  EXPECT_EQ(Add("once"), first);
  EXPECT_EQ(Ok(FindOperation(database_, "once"))->id(), first);
  EXPECT_NE(Add(), Add());
  EXPECT_FALSE(Ok(FindOperation(database_, "")));
}

TEST_F(QueueTest, ConcurrentClaimsTakeDifferentOperations) {
  std::vector<std::future<std::optional<Attempt>>> claims(6);
  for (size_t i = 0; i < claims.size(); ++i) Add();
  for (auto& claim : claims) claim = std::async(std::launch::async, [&] { return TryClaim(); });
  std::set<int32_t> taken;
  for (auto& claim : claims) taken.insert(claim.get().value().operation_id);
  EXPECT_EQ(taken.size(), claims.size());
  EXPECT_FALSE(TryClaim());
}

TEST_F(QueueTest, OnlyTheNewestAttemptPublishesAndOnlyOnce) {
  const Attempt paused = Start();
  Ok(ExpireLeases(database_));
  const Attempt newest = TryClaim().value();
  EXPECT_THAT(Renew(database_, paused), Fails(kAborted, "another attempt"));
  EXPECT_THAT(PublishModel(database_, paused, description_, "a"), Fails(kAborted, "attempt"));
  Ok(PublishModel(database_, newest, description_, "b"));
  EXPECT_THAT(PublishModel(database_, newest, description_, "c"), Fails(kAborted, "ended"));
  EXPECT_EQ(Ok(ListModels(database_, {})).models().size(), 1);
}

TEST_F(QueueTest, LapsesAreBoundedButReleasesAreNot) {
  Attempt attempt = Start();
  for (int i = 0; i < 2 * kMostLapses; ++i) {
    Ok(GiveUp(database_, attempt, /*lapsed=*/false));
    attempt = TryClaim().value();
  }
  for (int lapses = 1; lapses <= kMostLapses; ++lapses) {
    Ok(ExpireLeases(database_));
    EXPECT_EQ(TryClaim().has_value(), lapses < kMostLapses);
  }
  EXPECT_EQ(Ok(GetOperation(database_, attempt.operation_id)).state(), v1::Operation::FAILED);
}

TEST_F(QueueTest, AnAbandonedAttemptIsALapseThatNeedsNoWait) {
  const int32_t id = Add();
  for (int i = 0; i < kMostLapses; ++i) Ok(GiveUp(database_, TryClaim().value(), /*lapsed=*/true));
  EXPECT_FALSE(TryClaim());
  EXPECT_THAT(Ok(GetOperation(database_, id)).error().message(), testing::HasSubstr("3 times"));
}

TEST_F(QueueTest, AnOperationWaitsForAClaimantWithItsPlugins) {
  const int32_t special = Ok(AddOperation(database_, {}, "", data_, {"common", "rare"})).id();
  const int32_t plain = Add();
  EXPECT_EQ(TryClaim({"common"}).value().operation_id, plain);
  EXPECT_FALSE(TryClaim({"common"}));
  EXPECT_EQ(Ok(GetOperation(database_, special)).stage(),
            "waiting for a worker that has the plugin rare");
  EXPECT_EQ(TryClaim({"common", "other", "rare"}).value().operation_id, special);
  const v1::Operation running = Ok(GetOperation(database_, special));
  EXPECT_EQ(running.stage(), "");
  EXPECT_EQ(running.worker(), "host:1");
}

TEST_F(QueueTest, AFullQueueRefusesAllButARetry) {
  const int32_t first = Add("first");
  for (int i = 1; i < kMostUnfinished; ++i) Add();
  EXPECT_THAT(AddOperation(database_, {}, "", data_), Fails(kResourceExhausted, "cancel"));
  EXPECT_EQ(Add("first"), first);
  Ok(CancelOperation(database_, first));
  Ok(AddOperation(database_, {}, "", data_));
}

TEST_F(QueueTest, AProcessPausedInAReportHoldsUpNoCancellation) {
  const Attempt attempt = Start();
  Transaction paused = Ok(database_.Begin(Access::kBriefWrite));
  Ok(paused.Run("UPDATE operations SET stage = 'paused'"));
  EXPECT_EQ(Ok(CancelOperation(database_, attempt.operation_id)).stage(), "");
  EXPECT_FALSE(paused.Commit().ok());
}

TEST_F(QueueTest, ACancelledOperationPublishesNothingAndCanBeDeleted) {
  const Attempt attempt = Start();
  const int32_t id = attempt.operation_id;
  EXPECT_THAT(DeleteOperation(database_, id), Fails(kFailedPrecondition, "cancel it first"));
  EXPECT_TRUE(Ok(CancelOperation(database_, id)).done());
  EXPECT_THAT(PublishModel(database_, attempt, description_, "a"), Fails(kAborted, "ended"));
  Ok(DeleteOperation(database_, id));
  EXPECT_THAT(GetOperation(database_, id), Fails(kNotFound, "no operation"));
}

TEST_F(QueueTest, AStagedArtifactGoesWithItsAttemptUnlessItIsPublished) {
  Database wide(database_.url(), Database::kDefaultConnections, /*cores=*/3);
  const auto chunks = [&] {
    return Ok(wide.Read("SELECT count(*) FROM model_chunks"))[0].Int32(0);
  };
  std::string artifact(9 << 20, '\0');
  for (size_t i = 0; i < artifact.size(); i += 997) artifact[i] = static_cast<char>(i);
  const auto stage = [&](Attempt attempt) {
    Ok(StageArtifact(wide, attempt.operation_id, artifact,
                     [&] { return wide.Begin(Access::kWrite); }));
    EXPECT_EQ(chunks(), 9);
    return attempt;
  };
  Ok(Fail(wide, stage(Start()), absl::InternalError("no")));
  EXPECT_EQ(chunks(), 0);
  Ok(CancelOperation(wide, stage(Start()).operation_id));
  EXPECT_EQ(chunks(), 0);
  stage(Start());
  Ok(ExpireLeases(wide));
  const Attempt last = TryClaim().value();
  EXPECT_EQ(chunks(), 0);

  Ok(PublishModel(wide, stage(last), description_, artifact));
  Ok(DeleteOperation(wide, last.operation_id));
  EXPECT_TRUE(Ok(LoadArtifact(wide, Ok(Inventory::Read(wide)).Find({"m"})->id)) == artifact);
}

TEST_F(QueueTest, AModelWhoseStagedChunksWereLostIsNotPublished) {
  const Attempt attempt = Start();
  const std::string artifact(3 << 20, 'a');
  const auto begin = [&] { return database_.Begin(Access::kWrite); };
  Ok(StageArtifact(database_, attempt.operation_id, artifact, begin));
  description_.set_size_bytes(artifact.size());
  Transaction transaction = Ok(begin());
  Ok(transaction.Run("DELETE FROM model_chunks WHERE ordinal = 1"));
  EXPECT_THAT(AddModel(transaction, description_, data_, attempt.operation_id),
              Fails(kUnavailable, "lost a part"));
}

TEST_F(QueueTest, SlowStagingLetsTheLeaseBeRenewedAndHoldsBackACancellation) {
  const Attempt attempt = Start();
  constexpr char kWaiters[] = R"(
      SELECT 1 FROM pg_stat_activity
      WHERE datname = current_database() AND wait_event_type = 'Lock')";
  Transaction obstacle = Ok(database_.Begin(Access::kWrite));
  Ok(obstacle.Run("INSERT INTO model_chunks (operation_id, ordinal, bytes) VALUES ($1, 0, 'a')",
                  attempt.operation_id));
  auto publishing = std::async(std::launch::async,
                               [&] { return PublishModel(database_, attempt, description_, "a"); });
  while (Ok(database_.Read(kWaiters)).empty()) absl::SleepFor(absl::Milliseconds(2));
  auto renewing = std::async(std::launch::async, [&] { return Renew(database_, attempt); });
  EXPECT_EQ(renewing.wait_for(std::chrono::seconds(10)), std::future_status::ready);
  auto cancelling = std::async(std::launch::async,
                               [&] { return CancelOperation(database_, attempt.operation_id); });
  EXPECT_EQ(cancelling.wait_for(std::chrono::milliseconds(200)), std::future_status::timeout);
  Ok(obstacle.Commit());

  Ok(renewing.get());
  EXPECT_EQ(Ok(cancelling.get()).has_model(), publishing.get().ok());
  EXPECT_TRUE(Ok(database_.Read("SELECT 1 FROM model_chunks WHERE model_id IS NULL")).empty());
}

TEST_F(QueueTest, AnArtifactOfSeveralChunksComesBack) {
  std::string artifact(9 << 20, '\0');
  for (size_t i = 0; i < artifact.size(); i += 997) artifact[i] = static_cast<char>(i);
  EXPECT_EQ(Publish(artifact).size_bytes(), artifact.size());
  const int64_t id = Ok(Inventory::Read(database_)).Find({"m"})->id;
  EXPECT_TRUE(Ok(LoadArtifact(database_, id)) == artifact);
}

TEST_F(QueueTest, VersionsAreNeverReusedAndListNewestFirst) {
  EXPECT_EQ(Publish().version(), 1);
  Ok(DeleteModel(database_, {"m"}));
  EXPECT_THAT(GetModel(database_, {"m"}), Fails(kNotFound, "no model \"m\""));
  EXPECT_EQ(Publish().version(), 2);
  EXPECT_EQ(Publish().version(), 3);
  v1::ListModelsRequest request;
  request.set_page_size(1);
  const auto first = Ok(ListModels(database_, request));
  request.set_page_token(first.next_page_token());
  const auto last = Ok(ListModels(database_, request));
  EXPECT_EQ(first.models().at(0).version(), 3);
  EXPECT_EQ(last.models().at(0).version(), 2);
  EXPECT_EQ(last.next_page_token(), "");
  Ok(DeleteModel(database_, {"m", 3}));
  EXPECT_EQ(Ok(GetModel(database_, {"m"})).version(), 2);
}

TEST_F(QueueTest, NoModelOutlivesItsDataset) {
  Publish();
  const Attempt late = Start();
  EXPECT_THAT(DeleteDataset(database_, "city", false), Fails(kFailedPrecondition, "(m)"));
  Ok(DeleteDataset(database_, "city", true));
  EXPECT_THAT(PublishModel(database_, late, description_, "a"), Fails(kNotFound, "deleted"));
  EXPECT_TRUE(Ok(Inventory::Read(database_)).ReferencesTo("m").empty());
}

TEST_F(QueueTest, MeasurementsAreRowsAndComeBackExactly) {
  v1::Evaluation evaluation;
  evaluation.set_task(v1::TASTE);
  evaluation.set_dataset("city");
  v1::Measurement& figure = *evaluation.add_measurements();
  figure.set_metric("auc");
  figure.set_value(1.0 / 3);
  figure.set_x(0);
  evaluation.add_measurements()->set_value(NAN);
  const Attempt attempt = Start();
  Ok(PublishEvaluation(database_, attempt, evaluation));

  const v1::Evaluation stored = Ok(GetOperation(database_, attempt.operation_id)).evaluation();
  EXPECT_EQ(Ok(GetEvaluation(database_, stored.id())).DebugString(), stored.DebugString());
  EXPECT_EQ(stored.task(), v1::TASTE);
  EXPECT_EQ(stored.revision(), 1);
  ASSERT_EQ(stored.measurements_size(), 2);
  figure.set_unit(v1::Measurement::NUMBER);
  figure.set_slice_kind(v1::Measurement::PART);
  EXPECT_EQ(stored.measurements(0).DebugString(), figure.DebugString());
  EXPECT_TRUE(std::isnan(stored.measurements(1).value()));
  Ok(DeleteEvaluation(database_, stored.id()));
  EXPECT_TRUE(Ok(database_.Read("SELECT 1 FROM measurements")).empty());
}

TEST_F(QueueTest, AListenerHearsANewOperation) {
  ChangeListener listener(database_.url());
  EXPECT_TRUE(listener.Wait(absl::ZeroDuration()));
  EXPECT_FALSE(listener.Wait(absl::ZeroDuration()));
  Add();
  EXPECT_TRUE(listener.Wait(absl::Seconds(30)));
}

}  // namespace
}  // namespace maitre::storage
