#include "storage/postgres/database.h"

#include <future>
#include <vector>

#include "storage/admin/migrations.h"
#include "storage/names.h"
#include "storage/paging.h"
#include "tests/status_matchers.h"
#include "tests/storage/database_fixture.h"

namespace maitre::storage {
namespace {

using enum absl::StatusCode;

TEST_F(DatabaseTest, ValuesComeBackAsTheyWereSent) {
  const std::string text = R"('; DROP TABLE "x"; -- \ é)";
  const std::string bytes("a\0\xff", 3);
  const Rows rows = Ok(database_.Read(
      "SELECT $1::text, $2::bigint, $3::float8, $4::bytea, ($5::text[])[2], $6::int, $7::bool,"
      " timestamptz '1970-01-01 01:00:02.5+01'",
      text, int64_t{1} << 40, 0.1, "\\x6100ff", std::vector<std::string>{"a,b", text},
      std::optional<int>(), true));
  EXPECT_EQ(rows[0].Text(0), text);
  EXPECT_EQ(rows[0].Int64(1), int64_t{1} << 40);
  EXPECT_EQ(rows[0].Double(2), 0.1);
  EXPECT_EQ(rows[0].Bytea(3), bytes);
  EXPECT_EQ(rows[0].Text(4), text);
  EXPECT_TRUE(rows[0].IsNull(5));
  EXPECT_TRUE(rows[0].Bool(6));
  EXPECT_EQ(rows[0].Time(7).seconds(), 2);
  EXPECT_EQ(rows[0].Time(7).nanos(), 500'000'000);
  EXPECT_THAT(database_.Read("SELECT $1::text", bytes), Fails(kInvalidArgument, "NUL"));
}

TEST_F(DatabaseTest, RollsBackUnlessCommitted) {
  Ok(Ok(database_.Begin(Access::kWrite)).Run("CREATE TABLE dishes ()"));
  EXPECT_TRUE(Ok(database_.Read("SELECT to_regclass('dishes')"))[0].IsNull(0));
}

TEST_F(DatabaseTest, AFailedStatementQuotesNoRowAndSpoilsTheCommit) {
  Transaction transaction = Ok(database_.Begin(Access::kWrite));
  Ok(transaction.Run("CREATE TABLE dishes (name text UNIQUE)"));
  const absl::Status status = transaction.Run("INSERT INTO dishes VALUES ($1), ($1)", "secret");
  EXPECT_EQ(status.code(), kAlreadyExists);
  EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("secret")));
  EXPECT_FALSE(transaction.Commit().ok());
}

TEST_F(DatabaseTest, AFullPoolMakesCallersWait) {
  Database pool(database_.url(), /*max_connections=*/1);
  Transaction first = Ok(pool.Begin(Access::kRead));
  auto second = std::async(std::launch::async, [&] { return pool.Read("SELECT 1").status(); });
  EXPECT_EQ(second.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
  Ok(first.Commit());
  EXPECT_TRUE(second.get().ok());
}

TEST_F(DatabaseTest, IsUnavailableWhileDownAndThenReconnects) {
  Transaction interrupted = Ok(database_.Begin(Access::kWrite));
  Ok(database_.Read("SELECT 1"));
  postgres().Stop();
  EXPECT_THAT(Database(database_.url()).Read("SELECT 1"), Fails(kUnavailable, "unreachable"));
  Ok(postgres().Start());
  EXPECT_THAT(interrupted.Run("SELECT $1::int", 1), Fails(kUnavailable, "unreachable"));
  EXPECT_THAT(interrupted.Commit(), Fails(kUnavailable, "unreachable"));
  EXPECT_TRUE(database_.Read("SELECT 1").ok());
}

TEST(ConnectionTest, AMalformedUrlIsNotRepeated) {
  const absl::Status status = Connection::Open("postgresql://me:secret%zz@/db").status();
  EXPECT_EQ(status.code(), kInvalidArgument);
  EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("secret")));
}

TEST_F(DatabaseTest, ServersThatStartTogetherAllMigrate) {
  Transaction transaction = Ok(database_.Begin(Access::kWrite));
  Ok(transaction.Run("DROP SCHEMA maitre CASCADE"));
  Ok(transaction.Commit());
  std::vector<std::future<absl::Status>> servers(4);
  for (auto& each : servers) each = std::async(std::launch::async, Migrate, std::ref(database_));
  for (auto& each : servers) EXPECT_EQ(each.get(), absl::OkStatus());
}

TEST_F(DatabaseTest, ANewerSchemaIsRefused) {
  Transaction transaction = Ok(database_.Begin(Access::kWrite));
  Ok(transaction.Run("INSERT INTO migrations VALUES (999, 'future')"));
  Ok(transaction.Commit());
  EXPECT_THAT(Migrate(database_), Fails(kFailedPrecondition, "schema version 999"));
}

TEST_F(DatabaseTest, APageTokenContinuesItsOwnListOnly) {
  Rows rows = Ok(database_.Read("VALUES ('a'), ('b'), ('c')"));
  const std::string token = Ok(Page::Parse("dishes", 2, "")).Trim(rows, 0);
  EXPECT_EQ(rows.size(), 2);
  const Page next = Ok(Page::Parse("dishes", 2, token));
  EXPECT_EQ(next.after(), "b");
  EXPECT_EQ(next.Trim(rows, 0), "");
  EXPECT_THAT(Page::Parse("drinks", 2, token), Fails(kInvalidArgument, "page_token"));
  EXPECT_THAT(Page::Parse("dishes", -1, ""), Fails(kInvalidArgument, "page_size"));
}

TEST(NameTest, AllowsOnlyPlainNames) {
  EXPECT_TRUE(CheckName("dataset", "2016_Yelp-v1.2").ok());
  for (const std::string& name :
       std::vector<std::string>{"", "-a", "a b", "a@1", "é", std::string(64, 'a')}) {
    EXPECT_THAT(CheckName("dataset", name), Fails(kInvalidArgument, "dataset")) << name;
  }
}

}  // namespace
}  // namespace maitre::storage
