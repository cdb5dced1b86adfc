#include "storage/datasets/export.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/record_tables.h"
#include "storage/postgres/binary_copy.h"

namespace maitre::storage {
namespace {

// A page is read in a transaction of its own, and sent after that has ended. So a client that reads
// slowly holds no connection, and holds up no deletion and no vacuum.
constexpr int64_t kMostRowsInPage = 10'000;
constexpr size_t kMessageBytes = 1 << 20;
constexpr size_t kMostMessagesInPage = 8;

using Message = v1::ExportDatasetResponse;

// Each of these adds a row to a message, and returns the bytes that it takes there.

size_t AddBusiness(CopyReader& row, Message& message) {
  return (*message.add_businesses() = ReadBusiness(row)).ByteSizeLong();
}

size_t AddReview(CopyReader& row, Message& message) {
  const Review stored = ReadReview(row);
  v1::Review& review = *message.add_reviews();
  review.set_review_id(std::string(stored.key));
  review.set_business_id(std::string(stored.business_id));
  review.set_user_id(std::string(stored.user_id));
  review.set_text(std::string(stored.text));
  if (stored.stars) review.set_stars(*stored.stars);
  if (stored.unix_seconds) review.mutable_date()->set_seconds(*stored.unix_seconds);
  return review.ByteSizeLong();
}

size_t AddEvent(CopyReader& row, Message& message) {
  const Event stored = ReadEvent(row);
  v1::Event& event = *message.add_events();
  event.set_event_id(std::string(stored.key));
  event.set_business_id(std::string(stored.business_id));
  event.set_user_id(std::string(stored.user_id));
  event.set_kind(stored.kind);
  if (stored.unix_seconds) event.mutable_time()->set_seconds(*stored.unix_seconds);
  return event.ByteSizeLong();
}

using AddRow = size_t (*)(CopyReader&, Message&);

struct ExportPage {
  std::vector<Message> messages;
  int64_t row_count = 0;
  std::string last_key;
  bool full = false;  // Whether rows were read that it had no room for.
};

absl::StatusOr<ExportPage> ReadPage(Database& database, DatasetRevision at,
                                    const RecordTable& table, AddRow add, const std::string& after,
                                    int64_t most_rows) {
  ASSIGN_OR_RETURN(Transaction transaction, BeginLoad(database, at));
  // Reading in the order of the key's index keeps a page's cost independent of the table's size.
  RETURN_IF_ERROR(transaction.Run("SET LOCAL enable_sort = off; SET LOCAL jit = off"));
  ASSIGN_OR_RETURN(const std::string start, PassToCopy(transaction, {after}));
  const std::string query = absl::Substitute(
      "SELECT $0 FROM $1 AS live WHERE $2 > ($3)[1] ORDER BY $2 LIMIT $4",
      absl::StrJoin(table.columns, ", "), table.RowsAt(at), table.key, start, most_rows);
  ExportPage page;
  size_t bytes = kMessageBytes;  // Of the last message.
  RETURN_IF_ERROR(CopyOut(transaction, query, [&](CopyReader& row) {
    if (bytes >= kMessageBytes) {
      page.full = page.messages.size() == kMostMessagesInPage;
      if (page.full) return;
      page.messages.emplace_back().set_revision(at.revision);
      bytes = 0;
    }
    ++page.row_count;
    page.last_key = std::string(CopyReader(row).Text());
    bytes += add(row, page.messages.back());
  }));
  return page;
}

absl::Status SendTable(Database& database, DatasetRevision at, const RecordTable& table, AddRow add,
                       absl::FunctionRef<bool(const Message&)> send) {
  std::string after;
  for (int64_t most_rows = kMostRowsInPage;;) {
    ASSIGN_OR_RETURN(const ExportPage page, ReadPage(database, at, table, add, after, most_rows));
    for (const Message& message : page.messages) {
      if (!send(message)) return absl::CancelledError("the client has gone");
    }
    if (!page.full && page.row_count < most_rows) return absl::OkStatus();
    after = page.last_key;
    // The next page asks for about as many rows as would have filled this one.
    most_rows = std::min<int64_t>(kMostRowsInPage,
                                  page.row_count * kMostMessagesInPage / page.messages.size());
  }
}

}  // namespace

absl::Status Export(Database& database, const v1::ExportDatasetRequest& request,
                    absl::FunctionRef<bool(const v1::ExportDatasetResponse&)> send) {
  ASSIGN_OR_RETURN(const StoredDataset dataset, GetDataset(database, request.dataset()));
  DatasetRevision at = dataset.newest();
  if (request.revision() != 0) at.revision = request.revision();
  RETURN_IF_ERROR(SendTable(database, at, kBusinessTable, AddBusiness, send));
  RETURN_IF_ERROR(SendTable(database, at, kReviewTable, AddReview, send));
  return SendTable(database, at, kEventTable, AddEvent, send);
}

}  // namespace maitre::storage
