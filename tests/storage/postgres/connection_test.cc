#include "storage/postgres/connection.h"

#include <atomic>
#include <future>
#include <random>
#include <thread>
#include <vector>

#include "storage/postgres/connection_string.h"
#include "storage/postgres/database.h"
#include "tests/status_matchers.h"
#include "tests/storage/database_fixture.h"

namespace maitre::storage {
namespace {

using enum absl::StatusCode;
using PoolTest = DatabaseTest;
using SqlErrorTest = DatabaseTest;

TEST(ConnectionStringTest, AnyValueSurvivesFormattingAndNoErrorQuotesAPassword) {
  const std::vector<std::string> parts = {"zq", "zq", "zq", "=", "?", "&", "/", "@",
                                          " ",  "'",  "\\", "%", ":", "1", "\""};
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    std::string password;
    for (int length = 1 + random() % 8; length > 0; --length) {
      password += parts[random() % parts.size()];
    }
    const ConnectionSettings settings = {{"host", "db"}, {"password", password}};
    ASSERT_EQ(Ok(ParseConnectionString(FormatConnectionString(settings))), settings);
    for (const std::string& url :
         {"postgresql://me:" + password + "@db/app", "postgresql://db/app?password=" + password,
          "host=db password=" + password}) {
      const absl::Status status = ParseConnectionString(url).status();
      ASSERT_THAT(status.ToString(), testing::Not(testing::HasSubstr("zq"))) << url;
    }
  }
}

TEST_F(SqlErrorTest, EveryFailureKeepsItsSqlState) {
  for (const auto& [sqlstate, code] : {std::pair("42501", kPermissionDenied),
                                       {"40001", kAborted},
                                       {"40P01", kAborted},
                                       {"25006", kUnavailable},
                                       {"57014", kUnavailable},
                                       {"53100", kResourceExhausted},
                                       {"55000", kInternal}}) {
    const std::string raise = absl::StrCat("DO $$ BEGIN RAISE 'cause' USING ERRCODE = '", sqlstate,
                                           "', DETAIL = 'a row'; END $$");
    const absl::Status status = database_.Read(raise).status();
    EXPECT_THAT(status, Fails(code, absl::StrCat(sqlstate, ": cause")));
    EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("a row")));
  }
}

TEST_F(PoolTest, LongWritesShareHalfOfItAndWaitUntilInterrupted) {
  Database pool(database_.url(), /*max_connections=*/4);
  Transaction first = Ok(pool.Begin(Access::kLongWrite));
  const Transaction second = Ok(pool.Begin(Access::kLongWrite));
  const auto wait_in_line = [&](const std::stop_token& stop) {
    const Interruption interruption(stop);
    return pool.Begin(Access::kLongWrite).status();
  };
  std::stop_source cancellation;
  auto impatient = std::async(std::launch::async, wait_in_line, cancellation.get_token());
  auto patient = std::async(std::launch::async, wait_in_line, std::stop_token());
  EXPECT_EQ(patient.wait_for(std::chrono::milliseconds(200)), std::future_status::timeout);

  const Transaction brief = Ok(pool.Begin(Access::kWrite));
  Ok(pool.Read("SELECT 1"));
  cancellation.request_stop();
  EXPECT_EQ(impatient.get().code(), kDeadlineExceeded);
  Ok(first.Commit());
  EXPECT_EQ(patient.get(), absl::OkStatus());
}

TEST_F(PoolTest, KeepsItsBoundsAndServesEveryCaller) {
  Database pool(database_.url(), /*max_connections=*/4);
  std::atomic<int> held = 0;
  std::atomic<int> held_long = 0;
  const auto call = [&](int seed) {
    std::mt19937 random(seed);
    for (int i = 0; i < 30; ++i) {
      const auto access =
          static_cast<Access>(random() % (static_cast<int>(Access::kLongWrite) + 1));
      const int is_long = access == Access::kLongWrite ? 1 : 0;
      absl::StatusOr<Transaction> transaction = pool.Begin(access);
      if (access == Access::kSpareRead && !transaction.ok()) continue;
      ASSERT_EQ(transaction.status(), absl::OkStatus());
      EXPECT_LE(++held, 4);
      EXPECT_LE(held_long += is_long, 2);
      const bool dies = random() % 20 == 0;
      transaction->Run(dies ? "SELECT pg_terminate_backend(pg_backend_pid())" : "SELECT 1")
          .IgnoreError();
      held_long -= is_long;
      --held;
    }
  };
  std::vector<std::jthread> callers;
  for (int seed = 0; seed < 12; ++seed) callers.emplace_back(call, seed);
}

}  // namespace
}  // namespace maitre::storage
