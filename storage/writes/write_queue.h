#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "storage/postgres/database.h"
#include "storage/writes/small_write.h"

namespace maitre::storage {

// Where this process's short writes wait for their dataset's turn. Only the first in each line
// holds a connection, so a dataset that is busy holds up no other. When it gets the turn, it also
// stores the small writes that have lined up behind it. Safe to call from many threads.
//
// A call that is still waiting when its thread's Interruption comes stores nothing.
class WriteQueue {
 public:
  // Past `longest_line` calls for one dataset, more are RESOURCE_EXHAUSTED.
  WriteQueue(Database& database, size_t longest_line)
      : database_(database), longest_line_(longest_line) {}

  // Returns once the write is durable.
  absl::StatusOr<v1::ImportSummary> Write(const SmallWrite& write);

  // Runs `work` by itself, in a transaction that has the dataset's turn. It must commit.
  absl::Status RunInTurn(const std::string& dataset,
                         absl::FunctionRef<absl::Status(Transaction&)> work);

  // Runs work that reads whole tables to prepare a write. Only one runs at a time, so that a batch
  // of them cannot take every connection.
  absl::Status RunScan(absl::FunctionRef<absl::Status()> scan);

 private:
  struct Waiter {
    const SmallWrite* write = nullptr;  // Null for work that runs by itself.
    std::stop_token stop;
    bool taken = false;  // Whether another thread is storing its write.
    std::optional<absl::StatusOr<v1::ImportSummary>> outcome;
    std::condition_variable_any wake;
  };

  // Joins a line, and waits to be first in it or to have an outcome. It has left again on failure.
  absl::Status Wait(const std::string& dataset, Waiter& waiter);
  // Runs `work` as the first in a line, and leaves it.
  absl::Status RunFirst(const std::string& line, absl::FunctionRef<absl::Status()> work);
  // The first in the line and those behind it that can share its commit.
  std::vector<Waiter*> TakeGroup(const std::string& dataset);
  // Stores the first waiter's write with its group's, and gives each its outcome.
  absl::Status Lead(const std::string& dataset);
  // The mutex must be held.
  void Leave(const std::string& dataset, Waiter& waiter);

  Database& database_;
  const size_t longest_line_;
  std::mutex mutex_;
  // One line for each dataset that has waiters, and one for scans.
  std::map<std::string, std::list<Waiter*>> lines_;
};

}  // namespace maitre::storage
