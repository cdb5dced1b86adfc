#include "storage/writes/receipts.h"

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "engine/records/sha256.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "storage/names.h"

namespace maitre::storage {
namespace {

constexpr size_t kLongestRequestId = 128;
// Enough to keep up with 10,000 writes a second, and few enough to be quick.
constexpr int kMostForgottenAtOnce = 20'000;

std::string DigestOf(const google::protobuf::Message& request) {
  std::string bytes = request.GetTypeName();
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream output(&stream);
    output.SetSerializationDeterministic(true);  // Or a map's order could differ in a retry.
    request.SerializeToCodedStream(&output);
  }
  return Sha256::Hex(Sha256::Of(bytes));
}

absl::StatusOr<Receipt> For(absl::string_view kind, absl::string_view name,
                            const std::string& request_id,
                            const google::protobuf::Message& request) {
  RETURN_IF_ERROR(CheckName(kind, name));
  RETURN_IF_ERROR(CheckRequestId(request_id));
  if (request_id.empty()) return Receipt();
  return Receipt{absl::StrCat(kind, " ", name), request_id, DigestOf(request)};
}

}  // namespace

absl::Status CheckRequestId(absl::string_view request_id) {
  if (request_id.size() <= kLongestRequestId && !absl::StrContains(request_id, '\0'))
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("request_id takes up to ", kLongestRequestId,
                                                 " bytes, with no NUL; a UUID is a good one"));
}

absl::StatusOr<Receipt> Receipt::ForDataset(absl::string_view name, const std::string& request_id,
                                            const google::protobuf::Message& request) {
  return For("dataset", name, request_id, request);
}

absl::StatusOr<Receipt> Receipt::ForModel(absl::string_view name, const std::string& request_id,
                                          const google::protobuf::Message& request) {
  return For("model", name, request_id, request);
}

absl::Status StoreAnswers(Transaction& transaction, absl::Span<const Answered> answers) {
  std::vector<std::string> targets, ids, digests, hex_answers;
  for (const auto& [receipt, answer] : answers) {
    if (receipt.empty()) continue;
    targets.push_back(receipt.target);
    ids.push_back(receipt.request_id);
    digests.push_back(receipt.request_sha256);
    hex_answers.push_back(absl::BytesToHexString(answer));
  }
  if (ids.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Rows stored, transaction.Query(R"(
      INSERT INTO receipts SELECT target, id, digest, decode(answer, 'hex')
      FROM unnest($1::text[], $2::text[], $3::text[], $4::text[]) AS new (target, id, digest, answer)
      ON CONFLICT DO NOTHING RETURNING 1)",
                                                        targets, ids, digests, hex_answers));
  if (stored.size() == ids.size()) return absl::OkStatus();
  return absl::AlreadyExistsError("a request with this request_id has been answered already");
}

absl::Status CommitWithAnswer(Transaction& transaction, const Receipt& receipt,
                              const google::protobuf::Message& answer) {
  RETURN_IF_ERROR(StoreAnswers(transaction, {{receipt, answer.SerializeAsString()}}));
  return transaction.Commit();
}

absl::StatusOr<std::vector<Recalled>> RecallAnswers(Transaction& transaction,
                                                    absl::Span<const Receipt> receipts) {
  std::vector<Recalled> recalled(receipts.size());
  std::vector<std::string> ids;
  std::string target;
  for (const Receipt& receipt : receipts) {
    ids.push_back(receipt.request_id);
    if (!receipt.empty()) target = receipt.target;
  }
  if (target.empty()) return recalled;
  // The update changes nothing, but gives the commit something to replicate.
  ASSIGN_OR_RETURN(const Rows rows, transaction.Query(R"(
      UPDATE receipts SET create_time = create_time WHERE target = $1 AND request_id = ANY ($2)
      RETURNING array_position($2, request_id), request_sha256, answer)",
                                                      target, ids));
  for (const Row& row : rows) {
    const size_t i = row.Int32(0) - 1;
    if (row.Text(1) == receipts[i].request_sha256) {
      recalled[i] = row.Bytea(2);
    } else {
      recalled[i] = absl::InvalidArgumentError(
          "this request_id was used for a different request, so nothing was changed; give each "
          "write an id of its own, and repeat it only in a retry");
    }
  }
  return recalled;
}

absl::StatusOr<Recalled> RecallAnswer(Database& database, const Receipt& receipt) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  ASSIGN_OR_RETURN(std::vector<Recalled> recalled, RecallAnswers(transaction, {receipt}));
  RETURN_IF_ERROR(transaction.Commit());
  return std::move(recalled.front());
}

absl::Status ForgetReceiptsOfDataset(Transaction& transaction, const std::string& name) {
  // Of the writes to a dataset, only a deletion has an empty answer.
  return transaction.Run("DELETE FROM receipts WHERE target = 'dataset ' || $1 AND answer <> ''",
                         name);
}

absl::Status ForgetOldReceipts(Database& database) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kBriefWrite));
  RETURN_IF_ERROR(transaction.Run(R"(
      DELETE FROM receipts WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM receipts WHERE create_time < now() - interval '1 day'
        ORDER BY create_time LIMIT $1 FOR UPDATE SKIP LOCKED)))",
                                  kMostForgottenAtOnce));
  return transaction.Commit();
}

}  // namespace maitre::storage
