#include "storage/chunks.h"

#include <deque>
#include <future>

#include "engine/records/status.h"
#include "storage/interruption.h"

namespace maitre::storage {

absl::Status LoadInChunks(Database& database, DatasetRevision at,
                          absl::Span<const std::string> business_ids, size_t size, TakeChunk take) {
  const auto load = [&, stop = Interruption::Current()](size_t first) {
    const Interruption interruption(stop);
    return LoadSnapshot(database, at, business_ids.subspan(first, size));
  };
  const std::launch when = business_ids.size() > size ? std::launch::async : std::launch::deferred;
  std::deque<std::future<absl::StatusOr<Snapshot>>> coming;
  for (size_t first = 0, next = 0; first < business_ids.size(); first += size) {
    for (; next < business_ids.size() && std::ssize(coming) <= database.scan_connections();
         next += size) {
      coming.push_back(std::async(when, load, next));
    }
    ASSIGN_OR_RETURN(const Snapshot snapshot, coming.front().get());
    coming.pop_front();
    RETURN_IF_ERROR(take(business_ids.subspan(first, size), snapshot));
  }
  return absl::OkStatus();
}

}  // namespace maitre::storage
