#include "storage/operations/lease_watch.h"

#include <utility>

#include "base/status.h"
#include "engine/records/steady_time.h"
#include "storage/operations/queue.h"

namespace maitre::storage {
namespace {

constexpr absl::Duration kShortestPeriod = absl::Seconds(1);

// Does nothing if the lease has been renewed meanwhile, or its holder is writing to the row.
absl::Status Expire(Database& database, int32_t operation_id, const std::string& stamp) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  RETURN_IF_ERROR(transaction.Run(R"(
      UPDATE operations SET lease_end = '-infinity' WHERE id IN (
        SELECT id FROM operations WHERE id = $1 AND extract(epoch FROM lease_end)::text = $2
        FOR NO KEY UPDATE SKIP LOCKED))",
                                  operation_id, stamp));
  return transaction.Commit();
}

}  // namespace

absl::Status LeaseWatch::Check(Database& database) {
  const std::lock_guard lock(mutex_);
  if (SteadyNow() - last_check_ < kShortestPeriod) return absl::OkStatus();
  last_check_ = SteadyNow();
  // Nobody can renew while the database is away, so an error starts every wait afresh.
  const std::map<int32_t, Seen> before = std::exchange(seen_, {});
  ASSIGN_OR_RETURN(const Rows running, database.Read(R"(
      SELECT id, extract(epoch FROM lease_end)::text FROM operations
      WHERE end_time IS NULL AND state = 'RUNNING')"));
  for (const Row& row : running) {
    const int32_t id = row.Int32(0);
    Seen& seen = seen_[id] = {row.Text(1), SteadyNow()};
    const auto earlier = before.find(id);
    if (earlier == before.end() || earlier->second.stamp != seen.stamp) continue;
    seen.since = earlier->second.since;
    if (last_check_ - seen.since >= kLease) RETURN_IF_ERROR(Expire(database, id, seen.stamp));
  }
  return absl::OkStatus();
}

}  // namespace maitre::storage
