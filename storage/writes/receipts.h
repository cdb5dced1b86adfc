// Request ids. A write that has one stores its answer in the transaction that makes the change, so
// a retry gets that answer and changes nothing, on any server.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "google/protobuf/message.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// INVALID_ARGUMENT if the id is too long to be stored.
absl::Status CheckRequestId(absl::string_view request_id);

// Identifies one request. It is empty for a request that has no id, and then nothing is stored.
struct Receipt {
  // Ids need to differ only among the writes to one dataset, or to one model's name.
  static absl::StatusOr<Receipt> ForDataset(absl::string_view name, const std::string& request_id,
                                            const google::protobuf::Message& request);
  static absl::StatusOr<Receipt> ForModel(absl::string_view name, const std::string& request_id,
                                          const google::protobuf::Message& request);

  bool empty() const { return request_id.empty(); }

  std::string target;
  std::string request_id;
  // Tells a retry from another request that uses the same id by mistake.
  std::string request_sha256;
};

// A receipt with the serialised answer to its request.
struct Answered {
  Receipt receipt;
  std::string answer;
};

// ALREADY_EXISTS if one of the ids has been stored before. Empty receipts are skipped.
absl::Status StoreAnswers(Transaction& transaction, absl::Span<const Answered> answers);

// Stores one answer, and commits.
absl::Status CommitWithAnswer(Transaction& transaction, const Receipt& receipt,
                              const google::protobuf::Message& answer);

// What is stored for a receipt: nothing, its answer, or INVALID_ARGUMENT if its id was another
// request's.
using Recalled = std::optional<absl::StatusOr<std::string>>;

// The receipts must have one target, or be empty. Commit before passing an answer on: the first
// request may have been cut off before a standby confirmed its write, and this commit waits for it.
absl::StatusOr<std::vector<Recalled>> RecallAnswers(Transaction& transaction,
                                                    absl::Span<const Receipt> receipts);
// The same for one receipt, in a transaction of its own.
absl::StatusOr<Recalled> RecallAnswer(Database& database, const Receipt& receipt);

template <typename Answer>
absl::StatusOr<Answer> ParseAnswer(const absl::StatusOr<std::string>& recalled) {
  RETURN_IF_ERROR(recalled.status());
  Answer answer;
  if (!answer.ParseFromString(*recalled)) return absl::DataLossError("a stored answer is damaged");
  return answer;
}

// Returns the outcome of a write that ends in CommitWithAnswer. A retry of such a write always
// fails, at the latest when it stores its receipt, and then gets the first request's answer.
template <typename Answer>
absl::StatusOr<Answer> OrFirstAnswer(Database& database, const Receipt& receipt,
                                     absl::StatusOr<Answer> outcome) {
  if (outcome.ok() || receipt.empty()) return outcome;
  ASSIGN_OR_RETURN(const Recalled recalled, RecallAnswer(database, receipt));
  return recalled ? ParseAnswer<Answer>(*recalled) : outcome;
}

// Call it when a dataset is deleted. A later dataset of the same name has not had this one's
// writes, so a retry must not be answered as if it had. Only the receipts of deletions stay.
absl::Status ForgetReceiptsOfDataset(Transaction& transaction, const std::string& name);

// Deletes some of the receipts that are more than a day old. Call it every few seconds.
absl::Status ForgetOldReceipts(Database& database);

}  // namespace maitre::storage
