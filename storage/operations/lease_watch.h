#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// Ends the leases that are no longer renewed, so that Claim can start their operations again.
//
// PostgreSQL's clock can be set, and differs after a failover. So the end of a lease is never
// compared with the time of day. It serves as a stamp that each renewal changes, and a lease has
// lapsed once this watch has seen the same stamp for kLease, by a steady clock. Safe to call from
// many threads.
class LeaseWatch {
 public:
  // Call it every few seconds. A call within a second of the last one does nothing.
  absl::Status Check(Database& database);

 private:
  struct Seen {
    std::string stamp;
    absl::Duration since;
  };

  std::mutex mutex_;
  absl::Duration last_check_ = -absl::InfiniteDuration();
  std::map<int32_t, Seen> seen_;  // By operation.
};

}  // namespace maitre::storage
