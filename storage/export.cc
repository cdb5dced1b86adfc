#include "storage/export.h"

#include <string>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "engine/records/status.h"
#include "storage/binary_copy.h"
#include "storage/record_tables.h"
#include "storage/revisions.h"

namespace maitre::storage {
namespace {

// Each page has a transaction of its own, so a long export holds up no deletion and no vacuum.
constexpr int kRowsPerPage = 10'000;
constexpr size_t kMessageBytes = 1 << 20;

class Exporter {
 public:
  Exporter(Database& database, DatasetRevision at,
           absl::FunctionRef<bool(const v1::ExportDatasetResponse&)> send)
      : database_(database), at_(at), send_(send) {}

  absl::Status Run() {
    RETURN_IF_ERROR(SendTable(kBusinessTable, &Exporter::AddBusiness));
    return SendTable(kReviewTable, &Exporter::AddReview);
  }

 private:
  absl::Status SendTable(const RecordTable& table, void (Exporter::*add)(CopyReader&)) {
    const std::string page = absl::Substitute(
        "SELECT $0 FROM $1 AS live WHERE $2 > current_setting('maitre.after') ORDER BY $2 LIMIT $3",
        absl::StrJoin(table.columns, ", "), table.RowsAt(at_), table.key, kRowsPerPage);
    last_key_.clear();
    for (int rows = kRowsPerPage; rows == kRowsPerPage && connected_;) {
      rows = 0;
      ASSIGN_OR_RETURN(Transaction transaction, BeginLoad(database_, at_));
      // Only a walk along the key makes a page's cost independent of the table's size.
      RETURN_IF_ERROR(transaction.Run(R"(
          SELECT set_config('maitre.after', $1, true), set_config('enable_sort', 'off', true),
                 set_config('jit', 'off', true))",
                                      last_key_));
      RETURN_IF_ERROR(CopyOut(transaction, page, [&](CopyReader& row) {
        ++rows;
        (this->*add)(row);
        if (bytes_ >= kMessageBytes) Flush();
      }));
    }
    Flush();
    return connected_ ? absl::OkStatus() : absl::CancelledError("the client has gone");
  }

  void AddBusiness(CopyReader& row) {
    const v1::Business& business = *message_.add_businesses() = ReadBusiness(row);
    last_key_ = business.business_id();
    bytes_ += business.ByteSizeLong();
  }

  void AddReview(CopyReader& row) {
    const Review stored = ReadReview(row);
    last_key_ = std::string(stored.key);
    v1::Review& review = *message_.add_reviews();
    review.set_review_id(last_key_);
    review.set_business_id(std::string(stored.business_id));
    review.set_user_id(std::string(stored.user_id));
    review.set_text(std::string(stored.text));
    if (stored.stars) review.set_stars(*stored.stars);
    if (stored.unix_seconds) review.mutable_date()->set_seconds(*stored.unix_seconds);
    bytes_ += review.ByteSizeLong();
  }

  void Flush() {
    message_.set_revision(at_.revision);
    if (bytes_ > 0) connected_ = connected_ && send_(message_);
    message_.Clear();
    bytes_ = 0;
  }

  Database& database_;
  const DatasetRevision at_;
  absl::FunctionRef<bool(const v1::ExportDatasetResponse&)> send_;
  v1::ExportDatasetResponse message_;
  size_t bytes_ = 0;
  std::string last_key_;
  bool connected_ = true;
};

}  // namespace

absl::Status Export(Database& database, const v1::ExportDatasetRequest& request,
                    absl::FunctionRef<bool(const v1::ExportDatasetResponse&)> send) {
  ASSIGN_OR_RETURN(const StoredDataset dataset, GetDataset(database, request.dataset()));
  DatasetRevision at = dataset.newest();
  if (request.revision() != 0) at.revision = request.revision();
  return Exporter(database, at, send).Run();
}

}  // namespace maitre::storage
