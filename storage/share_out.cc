#include "storage/share_out.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>
#include <vector>

#include "storage/interruption.h"

namespace maitre::storage {

absl::Status ShareOut(const Database& database, size_t parts, Transaction own,
                      absl::FunctionRef<absl::StatusOr<Transaction>()> join,
                      absl::FunctionRef<absl::Status(Transaction&, size_t part)> work) {
  std::atomic<size_t> next = 0;
  const auto work_in = [&](Transaction transaction) {
    for (size_t part = next++; part < parts; part = next++) {
      if (absl::Status status = work(transaction, part); !status.ok()) {
        next = parts;
        return status;
      }
    }
    return transaction.Commit();
  };
  const auto help = [&, stop = Interruption::Current()] {
    const Interruption interruption(stop);
    absl::StatusOr<Transaction> joined = join();
    return joined.ok() ? work_in(*std::move(joined)) : absl::OkStatus();
  };
  std::vector<std::future<absl::Status>> others;
  while (others.size() + 1 < std::min<size_t>(parts, database.bulk_connections()))
    others.push_back(std::async(std::launch::async, help));
  absl::Status status = work_in(std::move(own));
  for (std::future<absl::Status>& other : others) status.Update(other.get());
  return status;
}

}  // namespace maitre::storage
