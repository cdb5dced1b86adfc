#include "storage/datasets/chunks.h"

#include <deque>
#include <future>

#include "base/status.h"
#include "storage/datasets/datasets.h"
#include "storage/postgres/interruption.h"

namespace maitre::storage {

absl::Status LoadInChunks(Database& database, DatasetRevision at,
                          absl::Span<const std::string> business_ids, size_t size, bool ahead,
                          TakeChunk take) {
  const auto load = [&, stop = Interruption::Current()](size_t first, Access access) {
    const Interruption interruption(stop);
    return LoadSnapshot(database, at, business_ids.subspan(first, size), access);
  };
  const size_t most_coming = ahead ? database.bulk_connections() : 0;
  std::deque<std::future<absl::StatusOr<Snapshot>>> coming;  // The chunks after the one at hand.
  for (size_t first = 0; first < business_ids.size(); first += size) {
    absl::StatusOr<Snapshot> snapshot;
    if (!coming.empty()) {
      snapshot = coming.front().get();
      coming.pop_front();
    }
    for (size_t next = first + (1 + coming.size()) * size;
         next < business_ids.size() && coming.size() < most_coming; next += size) {
      coming.push_back(std::async(std::launch::async, load, next, Access::kSpareRead));
    }
    // The chunk was not read ahead, or no spare connection was free to read it.
    if (!snapshot.ok()) snapshot = load(first, Access::kRead);
    RETURN_IF_ERROR(snapshot.status());
    RETURN_IF_ERROR(take(business_ids.subspan(first, size), *snapshot));
  }
  return absl::OkStatus();
}

}  // namespace maitre::storage
