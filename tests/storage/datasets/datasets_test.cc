#include "storage/datasets/datasets.h"

#include <future>
#include <map>
#include <random>

#include "absl/time/clock.h"
#include "base/status.h"
#include "google/protobuf/text_format.h"
#include "storage/datasets/chunks.h"
#include "storage/datasets/export.h"
#include "storage/writes/erasure.h"
#include "storage/writes/import.h"
#include "tests/one_line.h"
#include "tests/status_matchers.h"
#include "tests/storage/database_fixture.h"

namespace maitre::storage {
namespace {

using absl::StatusCode;
using testing::ElementsAre;

v1::Business NewBusiness(const std::string& id, const std::string& name = "") {
  v1::Business business;
  business.set_business_id(id);
  business.set_name(name);
  return business;
}

std::string Spell(const Review& review) {
  return absl::StrCat(review.business_id, "|", review.key, "|", review.user_id, "|", review.text,
                      "|", review.stars.value_or(-1), "|", review.unix_seconds.value_or(-1));
}

std::vector<std::string> Spell(const Snapshot& snapshot) {
  std::vector<std::string> records;
  for (const v1::Business& each : snapshot.businesses()) records.push_back(OneLine(each));
  for (const Review& each : snapshot.reviews()) records.push_back(Spell(each));
  return records;
}

// Reviews go first, then businesses.
struct Records {
  absl::StatusOr<v1::ImportSummary> operator()(RecordSink& sink) const {
    for (const Review& review : reviews) RETURN_IF_ERROR(sink.Add(review));
    for (const v1::Business& business : businesses) RETURN_IF_ERROR(sink.Add(business));
    return v1::ImportSummary();
  }

  std::vector<v1::Business> businesses;
  std::vector<Review> reviews;
};

const Records kOneOfEach{{NewBusiness("b")}, {{.key = "r", .business_id = "b", .text = "Good."}}};

class DatasetsTest : public DatabaseTest {
 protected:
  absl::StatusOr<v1::ImportSummary> ImportInto(const std::string& name, ReadRecords read) {
    return Import(database_, name, read);
  }
  DatasetRevision Newest(const std::string& name) {
    return Ok(GetDataset(database_, name)).newest();
  }
  std::string Select(const std::string& sql) { return Ok(database_.Read(sql)).at(0).Text(0); }
  std::string CountReviewTables() {
    return Select("SELECT count(*) FROM pg_tables WHERE tablename ~ '^reviews_[0-9]'");
  }
};

TEST_F(DatasetsTest, AReviewFromALaterImportArrivesLater) {
  Ok(ImportInto("d", kOneOfEach));
  Ok(ImportInto("d", Records{{}, {{.key = "a", .business_id = "b", .text = "Bad."}}}));
  const Snapshot snapshot = Ok(LoadSnapshot(database_, Newest("d")));
  EXPECT_GT(snapshot.reviews().at(0).arrival, snapshot.reviews().at(1).arrival);
}

TEST_F(DatasetsTest, TellsWhichBusinessesChanged) {
  Ok(ImportInto("d", kOneOfEach));
  Ok(ImportInto("d", Records{{NewBusiness("c")}, {}}));
  Ok(ImportInto("d", Records{{}, {{.key = "r", .business_id = "moved", .text = "Good."}}}));
  const DatasetRevision at = Newest("d");
  const auto changed = [&](int since, int until) {
    return Ok(ChangedBusinesses(database_, {at.dataset_id, since}, {at.dataset_id, until})).value();
  };
  EXPECT_THAT(changed(1, 2), ElementsAre("c"));
  EXPECT_THAT(changed(2, 3), ElementsAre("b", "moved"));
  EXPECT_THAT(changed(1, 3), ElementsAre("b", "c", "moved"));
  // This revision 1 is one that a failover has lost.
  EXPECT_FALSE(Ok(ChangedBusinesses(database_, {at.dataset_id, 1, /*made_at=*/5}, at)));
}

TEST_F(DatasetsTest, EveryFieldComesBack) {
  v1::Business full;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(R"(
      business_id: "-b'\"\\,{}" name: "Café" address: "1 Elm St" city: "Mesa" state: "AZ"
      postal_code: "85201" phone: "555" latitude: 33.4151843 longitude: 0 time_zone: "UTC"
      categories: ["Beer, Wine & Spirits", "NULL", "", "Food"] closed_for_good: true
      hours { day: FRIDAY opens: "17:30" closes: "02:00" } unknown_days: [MONDAY])",
                                                            &full));
  const std::string long_text(200'000, 'x');
  const Records records{{full, NewBusiness("bare")},
                        {{"1", full.business_id(), "u", "a\n\t\\. 🍕", 4.5, -86'400},
                         {"2", "bare", "", long_text, std::nullopt, 1'457'532'131},
                         {"3", "bare", "u", "", 1, std::nullopt}}};
  const v1::ImportSummary summary = Ok(ImportInto("d", records));
  EXPECT_EQ(summary.restaurant_count(), 1);
  EXPECT_EQ(summary.restaurants_with_hours(), 0);

  EXPECT_THAT(Spell(Ok(LoadSnapshot(database_, Newest("d")))),
              ElementsAre(OneLine(full), "business_id: \"bare\"", Spell(records.reviews[0]),
                          Spell(records.reviews[1]), Spell(records.reviews[2])));
  EXPECT_THAT(Spell(Ok(LoadSnapshot(database_, Newest("d"), {full.business_id(), "absent"}))),
              ElementsAre(OneLine(full), Spell(records.reviews[0])));
  EXPECT_THAT(Spell(Ok(ScanSnapshot(database_, Newest("d"), {"bare", "absent"}))),
              ElementsAre(OneLine(full), "business_id: \"bare\"", Spell(records.reviews[1]),
                          Spell(records.reviews[2])));
  EXPECT_EQ(Select("SELECT date FROM reviews_1 WHERE key = '2'"), "2016-03-09 14:02:11+00");
  EXPECT_EQ(Select("SELECT count(pg_column_compression(text)) FROM reviews_1"), "0");
  EXPECT_EQ(Ok(ImportInto("d", records)).revision(), 1);
}

TEST_F(DatasetsTest, SeveralConnectionsLoadWhatOneDoesOrLeaveItToTheFirst) {
  const std::string text(1500, 'x');
  std::vector<std::string> keys;
  for (int i = 0; i < 20'000; ++i) keys.push_back(absl::StrCat(i));
  Records first = {{NewBusiness("b")}, {}};
  for (const std::string& key : keys) first.reviews.push_back({key, "b", "", text});
  Records second;
  for (size_t i = 0; i < keys.size(); i += 7) second.reviews.push_back({keys[i], "b", "", "New."});
  Ok(ImportInto("d", first));
  Ok(ImportInto("d", second));

  for (const int revision : {1, 2}) {
    const DatasetRevision at = {Newest("d").dataset_id, revision};
    const std::vector<std::string> wanted = Spell(Ok(LoadSnapshot(database_, at)));
    ASSERT_EQ(wanted.size(), 1 + keys.size());
    for (const int connections : {16, 4, 1}) {
      Database wide(database_.url(), connections, /*cores=*/4);
      EXPECT_TRUE(Spell(Ok(LoadSnapshot(wide, at))) == wanted) << connections;
    }
  }
}

TEST_F(DatasetsTest, ChunksComeInOrderWithSpareConnectionsOrWithNone) {
  Records records;
  std::vector<std::string> ids;
  for (int i = 20; i > 0; --i)
    records.businesses.push_back(NewBusiness(ids.emplace_back(absl::StrCat(i))));
  Ok(ImportInto("d", records));
  for (const int connections : {16, 1}) {
    Database wide(database_.url(), connections, /*cores=*/3);
    std::vector<std::string> taken;
    const auto take = [&](absl::Span<const std::string> some, const Snapshot& snapshot) {
      EXPECT_EQ(snapshot.businesses().size(), some.size());
      for (const std::string& id : some) taken.push_back(snapshot.Find(id) ? id : "absent");
      return absl::OkStatus();
    };
    Ok(LoadInChunks(wide, Newest("d"), ids, 3, /*ahead=*/true, take));
    EXPECT_EQ(taken, ids);
    EXPECT_EQ(LoadInChunks(wide, {Newest("d").dataset_id, 2}, ids, 3, true, take).code(),
              StatusCode::kNotFound);
  }
}

// The obvious way to keep a dataset's newest records.
struct Model {
  std::vector<std::string> Spelled() const {
    Snapshot::Builder builder;
    for (const auto& [id, business] : businesses) builder.Add(business);
    for (const auto& [key, review] : reviews) builder.Add(review);
    return Spell(std::move(builder).Build());
  }

  // Gives the counts that an import of `records` should report.
  v1::ImportSummary Apply(const Records& records) {
    Model incoming;
    for (const v1::Business& each : records.businesses)
      incoming.businesses[each.business_id()] = each;
    for (const Review& each : records.reviews) incoming.reviews[each.key] = each;
    int businesses_written = 0;
    int reviews_written = 0;
    int unknown = 0;
    for (const auto& [id, business] : incoming.businesses) {
      businesses_written +=
          std::exchange(businesses[id], business).DebugString() != business.DebugString();
    }
    for (const auto& [key, review] : incoming.reviews) {
      reviews_written += Spell(std::exchange(reviews[key], review)) != Spell(review);
      unknown += !businesses.contains(std::string(review.business_id));
    }
    revision += businesses_written + reviews_written > 0;

    v1::ImportSummary summary;
    summary.set_dataset("d");
    summary.set_revision(revision);
    summary.set_business_count(businesses.size());
    summary.set_restaurant_count(businesses.size());
    summary.set_review_count(reviews.size());
    summary.set_businesses_written(businesses_written);
    summary.set_reviews_written(reviews_written);
    summary.set_reviews_of_unknown_businesses(unknown);
    summary.set_duplicate_count(records.businesses.size() - incoming.businesses.size() +
                                records.reviews.size() - incoming.reviews.size());
    return summary;
  }

  int revision = 0;
  std::map<std::string, v1::Business> businesses;
  std::map<absl::string_view, Review> reviews;
};

TEST_F(DatasetsTest, EveryRevisionMatchesASimpleModel) {
  // So few values that records often repeat, change, move to another business and change back.
  constexpr const char* kWords[] = {"a", "B", "-c", "d", "e", "f"};
  std::mt19937 random(7);
  const auto word = [&](int among) { return kWords[random() % among]; };

  Model model;
  std::map<int, Model> history;
  int rows_written = 0;
  for (int round = 0; round < 40; ++round) {
    Records records;
    for (int n = round == 0 ? 4 : random() % 3; n > 0; --n) {
      records.businesses.push_back(NewBusiness(word(round < 10 ? 2 : 4), word(2)));
    }
    for (int n = round == 0 ? 8 : random() % 4; n > 0; --n) {
      records.reviews.push_back(
          {.key = word(round == 0 ? 3 : 6), .business_id = word(3), .text = word(2)});
      if (random() % 4 == 0) records.reviews.back().stars = 5;
    }
    const v1::ImportSummary expected = model.Apply(records);
    ASSERT_EQ(Ok(ImportInto("d", records)).DebugString(), expected.DebugString()) << round;
    rows_written += expected.reviews_written();
    history[model.revision] = model;
  }
  EXPECT_EQ(Select("SELECT count(*) FROM reviews_1"), std::to_string(rows_written));

  for (const auto& [revision, then] : history) {
    const DatasetRevision at{Newest("d").dataset_id, revision};
    const Snapshot snapshot = Ok(LoadSnapshot(database_, at));
    EXPECT_EQ(Spell(snapshot), then.Spelled()) << revision;

    Model chosen = then;
    std::erase_if(chosen.businesses, [](const auto& each) { return each.first != "B"; });
    EXPECT_EQ(Spell(Ok(LoadSnapshot(database_, at, {"B"}))), chosen.Spelled()) << revision;

    const Snapshot listed = Ok(LoadListings(database_, at));
    const std::set<std::string> reviewed = Ok(ReviewedBusinesses(database_, at));
    ASSERT_EQ(listed.businesses().size(), snapshot.businesses().size());
    for (size_t i = 0; i < listed.businesses().size(); ++i) {
      const v1::Business& business = listed.businesses()[i];
      EXPECT_EQ(business.DebugString(), snapshot.businesses()[i].DebugString());
      EXPECT_EQ(reviewed.contains(business.business_id()), !snapshot.ReviewsOf(i).empty());
    }
  }
}

TEST_F(DatasetsTest, ErasureReachesEveryVersionAndBringsNoOlderOneBack) {
  const auto write = [&](std::vector<Review> reviews) {
    return Ok(ImportInto("d", Records{{NewBusiness("b")}, std::move(reviews)}));
  };
  write({{"edited", "b", "u", "Secret 1"},
         {"claimed", "b", "", "Secret 2"},
         {"unsigned", "b", "u", "Secret 3"},
         {"reused", "b", "u", "Secret 4"},
         {"other", "b", "v", "Fine"}});
  write({{"edited", "b", "u", "Secret 5"},
         {"claimed", "b", "u", "Secret 2"},
         {"unsigned", "b", "", "Secret 3"},
         {"reused", "b", "v", "Also fine"}});
  v1::EraseUserRequest request;
  request.set_dataset("d");
  request.set_user_id("u");
  WriteQueue queue(database_, 1);
  const auto erase = [&] { return EraseUser(database_, queue, request); };

  EXPECT_EQ(OneLine(Ok(erase())), R"(dataset: "d" revision: 3 reviews_erased: 4)");
  EXPECT_EQ(Select("SELECT string_agg(text, ', ' ORDER BY text) FROM reviews_1"),
            "Also fine, Fine");
  EXPECT_EQ(Ok(GetDataset(database_, "d")).description.review_count(), 2);
  EXPECT_EQ(Ok(LoadSnapshot(database_, Newest("d"))).reviews().size(), 2);
  EXPECT_EQ(OneLine(Ok(erase())), R"(dataset: "d" revision: 3)");

  const v1::ImportSummary again = write({{"new", "b", "u", "Secret 6"}});
  EXPECT_EQ(again.reviews_of_erased_users(), 1);
  EXPECT_EQ(again.revision(), 3);
  EXPECT_EQ(write({{"edited", "b", "", "Secret 5"}}).reviews_of_erased_users(), 1);
  request.clear_user_id();
  EXPECT_THAT(erase(), Fails(StatusCode::kInvalidArgument, "user_id"));
}

TEST_F(DatasetsTest, AnExportComesInOrderAndInSmallMessagesAndCanBeStopped) {
  std::vector<std::string> keys;
  for (int i = 0; i < 20'000; ++i) keys.push_back(absl::StrCat(i));
  const std::string text(500, 'x');
  Records records;
  for (const std::string& key : keys) records.reviews.push_back({key, "b", "", text});
  Ok(ImportInto("d", records));
  v1::ExportDatasetRequest request;
  request.set_dataset("d");

  std::vector<std::string> exported;
  const auto take = [&](const v1::ExportDatasetResponse& message) {
    EXPECT_LT(message.ByteSizeLong(), 2 << 20);
    for (const v1::Review& review : message.reviews()) exported.push_back(review.review_id());
    return true;
  };
  EXPECT_TRUE(Export(database_, request, take).ok());
  std::ranges::sort(keys);
  EXPECT_EQ(exported, keys);

  int sent = 0;
  EXPECT_TRUE(absl::IsCancelled(Export(database_, request, [&](auto&) { return ++sent < 2; })));
  EXPECT_EQ(sent, 2);
  request.set_revision(2);
  EXPECT_TRUE(absl::IsNotFound(Export(database_, request, take)));
}

TEST_F(DatasetsTest, AnExportOfLongReviewsMissesNone) {
  const std::string text(900'000, 'x');
  std::vector<std::string> keys;
  for (int i = 10; i < 50; ++i) keys.push_back(absl::StrCat(i));
  Records records;
  for (const std::string& key : keys) records.reviews.push_back({key, "b", "", text});
  Ok(ImportInto("d", records));
  v1::ExportDatasetRequest request;
  request.set_dataset("d");
  std::vector<std::string> exported;
  Database single(database_.url(), 1);
  Ok(Export(single, request, [&](const v1::ExportDatasetResponse& message) {
    for (const v1::Review& review : message.reviews()) exported.push_back(review.review_id());
    return GetDataset(single, "d").ok();  // The export has given its connection back.
  }));
  EXPECT_EQ(exported, keys);
}

TEST_F(DatasetsTest, KindsOfRecordMayAlternate) {
  const std::string large(30'000, 'x');
  Ok(ImportInto("d", [&](RecordSink& sink) {
    for (int i = 0; i < 20; ++i) {
      const std::string id = std::to_string(i);
      Ok(Records{{NewBusiness(id, large)}, {{.key = id, .business_id = id, .text = large}}}(sink));
    }
    return v1::ImportSummary();
  }));
  EXPECT_EQ(Spell(Ok(LoadSnapshot(database_, Newest("d")))).size(), 40);
}

TEST_F(DatasetsTest, ALargeImportIntoASmallDatasetIsNotQuadratic) {
  Ok(ImportInto("d", kOneOfEach));
  const absl::Time start = absl::Now();
  Ok(ImportInto("d", [](RecordSink& sink) {
    for (int i = 0; i < 100'000; ++i) {
      Ok(sink.Add(Review{.key = std::to_string(i), .business_id = "b", .text = "Good."}));
    }
    return v1::ImportSummary();
  }));
  // It takes about a second, and a minute if each key scans the growing table.
  EXPECT_LT(absl::Now() - start, absl::Seconds(20));
}

TEST_F(DatasetsTest, AFailedImportStoresNothing) {
  const std::string large(100'000, 'x');  // Enough to have started a COPY.
  const auto fail = [&](RecordSink& sink) {
    Ok(sink.Add(Review{.key = "new", .business_id = "b", .text = large}));
    return absl::InvalidArgumentError("line 2");
  };
  EXPECT_THAT(ImportInto("d", fail), Fails(StatusCode::kInvalidArgument, "line 2"));
  EXPECT_THAT(ImportInto("d", Records{}), Fails(StatusCode::kInvalidArgument, "no businesses"));
  EXPECT_THAT(ImportInto("d d", kOneOfEach), Fails(StatusCode::kInvalidArgument, "dataset"));
  EXPECT_THAT(GetDataset(database_, "d"), Fails(StatusCode::kNotFound, "\"d\""));
  EXPECT_EQ(CountReviewTables(), "0");

  Ok(ImportInto("d", kOneOfEach));
  EXPECT_THAT(ImportInto("d", fail), Fails(StatusCode::kInvalidArgument, "line 2"));
  EXPECT_EQ(Newest("d").revision, 1);
  EXPECT_EQ(Ok(LoadSnapshot(database_, Newest("d"))).reviews().size(), 1);
}

TEST_F(DatasetsTest, AnImportThatLosesItsConnectionCanBeRepeated) {
  const std::string large(100'000, 'x');
  const auto interrupted = [&](RecordSink& sink) {
    Ok(sink.Add(Review{.key = "r", .business_id = "b", .text = large}));
    std::async(std::launch::async, [&] {
      Select("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_progress_copy");
    }).get();
    return kOneOfEach(sink);
  };
  EXPECT_THAT(ImportInto("d", interrupted), Fails(StatusCode::kUnavailable, "retry"));
  EXPECT_EQ(Ok(ImportInto("d", kOneOfEach)).revision(), 1);
}

TEST_F(DatasetsTest, StoresTheFilesOfARevision) {
  Ok(ImportInto("d", [](RecordSink& sink) {
    v1::ImportSummary summary = Ok(kOneOfEach(sink));
    v1::FileDigest& file = *summary.add_files();
    file.set_name("it's.json");
    file.set_size_bytes(5'000'000'000);
    file.set_sha256("ab");
    return summary;
  }));
  EXPECT_EQ(Select("SELECT (revision, name, size_bytes, sha256) "
                   "FROM imported_files JOIN revisions USING (batch)"),
            "(1,it's.json,5000000000,ab)");
}

TEST_F(DatasetsTest, ListsByNameInPages) {
  for (const char* name : {"b", "c", "a"}) Ok(ImportInto(name, kOneOfEach));
  v1::ListDatasetsRequest request;
  request.set_page_size(2);
  const auto first = Ok(ListDatasets(database_, request));
  request.set_page_token(first.next_page_token());
  const auto second = Ok(ListDatasets(database_, request));
  ASSERT_EQ(first.datasets().size(), 2);
  ASSERT_EQ(second.datasets().size(), 1);
  EXPECT_EQ(first.datasets()[0].name() + first.datasets()[1].name() + second.datasets()[0].name(),
            "abc");
  EXPECT_EQ(second.datasets()[0].review_count(), 1);
  EXPECT_EQ(second.next_page_token(), "");
}

TEST_F(DatasetsTest, DeletingNeedsForceWhileAModelUsesItAndNeverFreesItsId) {
  Ok(ImportInto("d", kOneOfEach));
  const DatasetRevision old = Newest("d");
  Transaction transaction = Ok(database_.Begin(Access::kWrite));
  Ok(transaction.Run(R"(
      INSERT INTO model_names VALUES ('lunch', 1);
      INSERT INTO models (name, version, dataset_id, revision, description)
      SELECT 'lunch', 1, id, 1, '{}' FROM datasets)"));
  Ok(transaction.Commit());

  EXPECT_THAT(DeleteDataset(database_, "d", false),
              Fails(StatusCode::kFailedPrecondition, "lunch"));
  Ok(DeleteDataset(database_, "d", true));
  EXPECT_EQ(Select("SELECT count(*) FROM models"), "0");
  EXPECT_EQ(CountReviewTables(), "0");
  EXPECT_THAT(DeleteDataset(database_, "d", true), Fails(StatusCode::kNotFound, "\"d\""));

  Ok(ImportInto("d", kOneOfEach));
  EXPECT_NE(Newest("d").dataset_id, old.dataset_id);
  EXPECT_THAT(LoadSnapshot(database_, old), Fails(StatusCode::kNotFound, "deleted"));
}

}  // namespace
}  // namespace maitre::storage
