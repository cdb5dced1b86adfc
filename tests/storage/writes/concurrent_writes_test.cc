// Imports, small writes and erasures that overlap.
#include <future>
#include <map>
#include <random>
#include <set>
#include <thread>

#include "base/status.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/export.h"
#include "storage/datasets/record_tables.h"
#include "storage/writes/erasure.h"
#include "storage/writes/import.h"
#include "storage/writes/turns.h"
#include "storage/writes/write_queue.h"
#include "tests/one_line.h"
#include "tests/status_matchers.h"
#include "tests/storage/database_fixture.h"

namespace maitre::storage {
namespace {

using absl::StatusCode;
using testing::ElementsAre;
using Summary = absl::StatusOr<v1::ImportSummary>;

// A review of the business "b".
struct Given {
  std::string key, user, text;
  float stars = 3;
  bool stars_only = false;  // As from a file that has no column for the user or the text.
};

Summary AddAll(const std::vector<Given>& rows, RecordSink& sink) {
  for (const Given& row : rows) {
    FieldSet given = kAllFields;
    Review review = {row.key, "b", row.user, row.text, row.stars};
    if (row.stars_only) {
      given.reset(v1::Review::kUserIdFieldNumber).reset(v1::Review::kTextFieldNumber);
      review.user_id = review.text = "";
    }
    RETURN_IF_ERROR(sink.Add(review, given));
  }
  return v1::ImportSummary();
}

class ConcurrentWritesTest : public DatabaseTest {
 protected:
  Summary ImportRows(const std::vector<Given>& rows) {
    return Import(database_, "d", [&](RecordSink& sink) { return AddAll(rows, sink); });
  }

  static SmallWrite WriteOf(const std::vector<Given>& rows, const std::string& request_id = "") {
    return {.dataset = "d",
            .receipt = {"dataset d", request_id, "digest"},
            .make_records = [rows](auto&, RecordSink& sink) { return AddAll(rows, sink); }};
  }

  v1::EraseUserResponse Erase(const std::string& user) {
    v1::EraseUserRequest request;
    request.set_dataset("d");
    request.set_user_id(user);
    return Ok(EraseUser(database_, queue_, request));
  }

  std::vector<std::string> Stored() {
    v1::ExportDatasetRequest request;
    request.set_dataset("d");
    std::vector<std::string> all;
    Ok(Export(database_, request, [&](const v1::ExportDatasetResponse& message) {
      for (const v1::Review& each : message.reviews()) {
        all.push_back(absl::StrCat(each.review_id(), " ", each.user_id(), " ", each.text(), " ",
                                   each.stars()));
      }
      for (const v1::Event& each : message.events()) all.push_back(OneLine(each));
      return true;
    }));
    return all;
  }

  // Holds one of the locks by name, until the transaction ends.
  Transaction Holding(const std::string& lock) {
    Transaction transaction = Ok(database_.Begin(Access::kWrite));
    Ok(transaction.Run("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", lock));
    return transaction;
  }

  void AwaitWaiting(int sessions) {
    Database other(database_.url());
    while (Ok(other.Read("SELECT count(*) FROM pg_locks WHERE NOT granted"))[0].Int32(0) < sessions)
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

  WriteQueue queue_{database_, 8};
};

TEST_F(ConcurrentWritesTest, AnImportThatIsReadingHoldsUpNothing) {
  Ok(ImportRows({{"r", "u", "Old"}}));
  const auto read = [&](RecordSink& sink) {
    std::async(std::launch::async, [&] {
      EXPECT_EQ(Ok(queue_.Write(WriteOf({{"thumb", "v", "Up"}}))).revision(), 2);
      EXPECT_EQ(Ok(ImportRows({{"r", "u", "Other import"}})).revision(), 3);
      EXPECT_EQ(Erase("w").revision(), 3);
    }).get();
    return AddAll({{"r", "u", "New"}, {"late", "w", "Secret"}}, sink);
  };
  const v1::ImportSummary summary = Ok(Import(database_, "d", read));
  EXPECT_EQ(summary.revision(), 4);
  EXPECT_EQ(summary.reviews_of_erased_users(), 1);
  EXPECT_THAT(Stored(), ElementsAre("r u New 3", "thumb v Up 3"));

  const auto outlived = [&](RecordSink& sink) {
    std::async(std::launch::async, [&] { Ok(DeleteDataset(database_, "d", false)); }).get();
    return AddAll({{"r", "u", "Newer"}}, sink);
  };
  EXPECT_THAT(Import(database_, "d", outlived), Fails(StatusCode::kAborted, "was deleted"));
}

TEST_F(ConcurrentWritesTest, OfTwoFirstImportsTheLaterJoinsTheDataset) {
  const auto read = [&](RecordSink& sink) {
    std::async(std::launch::async, [&] {
      Ok(ImportRows({{"a", "u", "1"}, {"b", "u", "1"}}));
    }).get();
    return AddAll({{"b", "u", "2"}, {"c", "u", "2"}}, sink);
  };
  EXPECT_EQ(Ok(Import(database_, "d", read)).review_count(), 3);
  EXPECT_THAT(Stored(), ElementsAre("a u 1 3", "b u 2 3", "c u 2 3"));
  EXPECT_EQ(
      Ok(database_.Read("SELECT FROM pg_tables WHERE tablename ~ '^(reviews|staged)_.*[0-9]'"))
          .size(),
      1);
}

// An import has merged its rows and waits for its turn, while other writes go first.
TEST_F(ConcurrentWritesTest, AnImportEndsAsIfAllOfItCameLast) {
  std::mt19937 random(3);
  for (int round = 0; round < 25; ++round) {
    // Review N always belongs to user N modulo 3.
    const auto some_rows = [&](bool partial) {
      std::vector<Given> rows;
      for (int n = 0; n < 6; ++n) {
        if (n > 0 && random() % 2) continue;
        rows.push_back({absl::StrCat("r", n), absl::StrCat("u", n % 3),
                        absl::StrCat("t", random() % 2), 1.0f + random() % 2,
                        partial && random() % 2});
      }
      return rows;
    };
    const std::vector<Given> first = some_rows(false), thumbs = some_rows(false),
                             late = some_rows(true);
    const std::string erased = absl::StrCat("u", random() % 5);
    const auto outcome = [&](const v1::ImportSummary& summary) {
      std::vector<std::string> all = Stored();
      all.push_back(
          absl::StrCat(summary.review_count(), " of which written ", summary.reviews_written()));
      Ok(DeleteDataset(database_, "d", false));
      return all;
    };

    Ok(ImportRows(first));
    Ok(queue_.Write(WriteOf(thumbs)));
    Erase(erased);
    const std::vector<std::string> in_order = outcome(Ok(ImportRows(late)));

    // PostgreSQL grants a lock in the order of asking, so the import is the last to get the turn.
    Ok(ImportRows(first));
    Transaction turn = Holding("maitre dataset d");
    auto thumb = std::async(std::launch::async,
                            [&] { return WriteQueue(database_, 1).Write(WriteOf(thumbs)); });
    AwaitWaiting(1);
    auto erasure = std::async(std::launch::async, [&] { return Erase(erased); });
    AwaitWaiting(2);
    auto import = std::async(std::launch::async, [&] { return ImportRows(late); });
    AwaitWaiting(3);
    Ok(turn.Commit());
    Ok(thumb.get());
    erasure.get();
    ASSERT_EQ(outcome(Ok(import.get())), in_order) << round;
  }
}

TEST_F(ConcurrentWritesTest, AnImportWithMuchToRedoGivesItsTurnBack) {
  Ok(ImportRows({{"r", "u", "Old"}}));
  std::vector<Given> many;
  for (int i = 0; i < 20'000; ++i) many.push_back({absl::StrCat(i), i % 2 ? "u" : "v", "Text"});
  Transaction turn = Holding("maitre dataset d");
  auto erasure = std::async(std::launch::async, [&] { return Erase("u"); });
  AwaitWaiting(1);
  auto import = std::async(std::launch::async, [&] { return ImportRows(many); });
  AwaitWaiting(2);
  auto thumb = std::async(std::launch::async, [&] {
    return WriteQueue(database_, 1).Write(WriteOf({{"thumb", "w", "Up"}}));
  });
  AwaitWaiting(3);
  Ok(turn.Commit());
  EXPECT_EQ(erasure.get().revision(), 2);
  EXPECT_EQ(Ok(thumb.get()).revision(), 3);
  const v1::ImportSummary summary = Ok(import.get());
  EXPECT_EQ(summary.review_count(), 10'001);
  EXPECT_EQ(summary.reviews_of_erased_users(), 10'000);
}

TEST_F(ConcurrentWritesTest, NoReadComparesEachRowWithEveryEditedOne) {
  std::vector<Given> rows;
  for (int i = 0; i < 3000; ++i) rows.push_back({absl::StrCat(i), "u", "Old"});
  Ok(ImportRows(rows));
  for (Given& row : rows) row.text = "Edited";
  Ok(queue_.Write(WriteOf(rows)));  // The statistics still say that no row replaces another.
  const DatasetRevision at = Ok(GetDataset(database_, "d")).newest();
  const auto plan_of = [&](const std::string& rows_sql) {
    std::string plan;
    for (const auto& line : Ok(database_.Read("EXPLAIN ANALYZE SELECT * FROM " + rows_sql)))
      plan += line.Text(0) + "\n";
    return plan;
  };
  for (const std::string& live : {kReviewTable.RowsAt(at), kReviewTable.AllRowsAt(at)}) {
    const std::string plan = plan_of(live + " AS live");
    EXPECT_THAT(plan, testing::HasSubstr("Rows Removed by Filter: 3000"));
    EXPECT_THAT(plan, testing::Not(testing::HasSubstr("Join Filter")));
  }
  EXPECT_THAT(plan_of(kReviewTable.AllRowsAt(at) + " AS live WHERE ctid < '(2,0)'"),
              testing::HasSubstr("Tid Range Scan"));
}

TEST_F(ConcurrentWritesTest, WritesThatWaitTogetherShareARevisionAndFailAlone) {
  Ok(ImportRows({{"r", "u", "Old"}}));
  SmallWrite bad = WriteOf({});
  bad.make_records = [](auto&, RecordSink& sink) -> Summary {
    Ok(AddAll({{"half", "u", "Done"}}, sink));
    return absl::InvalidArgumentError("no good");
  };
  const SmallWrite one = WriteOf({{"r", "u", "One"}}, "id-1"), two = WriteOf({{"s", "u", "Two"}}),
                   three = WriteOf({{"s", "u", "Three"}});
  Transaction transaction = Ok(database_.Begin(Access::kWrite));
  Ok(TakeTurn(transaction, "d"));
  const std::vector<Summary> outcomes = Ok(CommitTogether(transaction, {&one, &bad, &two, &three}));
  EXPECT_THAT(outcomes[1], Fails(StatusCode::kInvalidArgument, "no good"));
  for (const int i : {0, 2, 3}) EXPECT_EQ(Ok(outcomes[i]).revision(), 2);
  EXPECT_EQ(Ok(outcomes[3]).review_count(), 2);
  EXPECT_THAT(Stored(), ElementsAre("r u One 3", "s u Three 3"));

  Ok(queue_.Write(WriteOf({{"r", "u", "Later"}})));
  EXPECT_EQ(OneLine(Ok(queue_.Write(one))), OneLine(Ok(outcomes[0])));
  EXPECT_THAT(Stored(), ElementsAre("r u Later 3", "s u Three 3"));
}

TEST_F(ConcurrentWritesTest, ALineHoldsOneConnectionAndHasAnEnd) {
  Ok(ImportRows({{"r", "u", "Old"}}));
  Transaction turn = Holding("maitre dataset d");
  std::vector<std::future<Summary>> writes;
  for (int i = 0; i < 9; ++i) {
    // Each is sent twice, as by a client that has lost patience.
    writes.push_back(std::async(std::launch::async, [this, i] {
      return queue_.Write(
          WriteOf({{absl::StrCat("new", i), "u", "Text"}}, absl::StrCat("id", i / 2)));
    }));
  }
  const auto has_ended = [](std::future<Summary>& write) {
    return write.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready;
  };
  auto refused = writes.end();
  while (refused == writes.end()) refused = std::ranges::find_if(writes, has_ended);
  EXPECT_THAT(refused->get(), Fails(StatusCode::kResourceExhausted, "8 writes are waiting"));
  const size_t ids = refused == writes.end() - 1 ? 4 : 5;
  writes.erase(refused);
  AwaitWaiting(1);
  EXPECT_EQ(Ok(turn.Query("SELECT FROM pg_locks WHERE NOT granted")).size(), 1);
  Ok(turn.Commit());
  for (std::future<Summary>& write : writes) Ok(write.get());
  EXPECT_EQ(Stored().size(), 1 + ids);
}

TEST_F(ConcurrentWritesTest, EventsAreStoredLoadedAndErasedWithTheirUser) {
  const auto add_events = [](RecordSink& sink) -> Summary {
    v1::Business business;
    business.set_business_id("b");
    RETURN_IF_ERROR(sink.Add(business));
    RETURN_IF_ERROR(sink.Add(Event{"e1", "b", "u", v1::Event::CLICK, 60}));
    RETURN_IF_ERROR(sink.Add(Event{"e2", "b", "v", v1::Event::ORDER}));
    return v1::ImportSummary();
  };
  EXPECT_EQ(Ok(Import(database_, "d", add_events)).event_count(), 2);
  const DatasetRevision first = Ok(GetDataset(database_, "d")).newest();
  EXPECT_EQ(Ok(LoadRatings(database_, first)).EventsOf(0).at(0).unix_seconds, 60);
  EXPECT_EQ(Ok(LoadWithEvents(database_, first, {"b"})).EventsOf(0).at(1).kind, v1::Event::ORDER);

  EXPECT_EQ(OneLine(Erase("u")), R"(dataset: "d" revision: 2 events_erased: 1)");
  const SmallWrite again = {
      .dataset = "d", .make_records = [&](auto&, RecordSink& sink) { return add_events(sink); }};
  for (const Summary& summary : {queue_.Write(again), Import(database_, "d", add_events)}) {
    EXPECT_EQ(Ok(summary).events_of_erased_users(), 1);
    EXPECT_EQ(Ok(summary).revision(), 2);
  }
  EXPECT_THAT(Stored(), ElementsAre(R"(event_id: "e2" business_id: "b" user_id: "v" kind: ORDER)"));
}

}  // namespace
}  // namespace maitre::storage
