#include "storage/verdicts.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "engine/records/status.h"
#include "engine/records/verdict.h"
#include "storage/binary_copy.h"
#include "storage/import.h"
#include "storage/record_tables.h"

namespace maitre::storage {
namespace {

// By id. One that is checked but not stored has no value.
using Checked = absl::flat_hash_map<std::string, std::optional<v1::Business>>;

std::string SourceOf(const v1::RecordVerdictsRequest& request, int i) {
  const std::string& source = request.checks(i).source();
  return source.empty() ? absl::StrCat("checks[", i, "]") : source;
}

absl::StatusOr<Checked> LoadChecked(Transaction& transaction, DatasetRevision at,
                                    const v1::RecordVerdictsRequest& request) {
  Checked checked;
  for (int i = 0; i < request.checks_size(); ++i) {
    if (checked.try_emplace(request.checks(i).business_id()).second) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        SourceOf(request, i), ": this business has an earlier verdict too; keep one of them"));
  }
  const std::string query =
      absl::Substitute("SELECT $0 FROM $1 AS live", absl::StrJoin(kBusinessTable.columns, ", "),
                       kBusinessTable.RowsAt(at));
  RETURN_IF_ERROR(CopyOut(transaction, query, [&](CopyReader& row) {
    v1::Business business = ReadBusiness(row);
    const auto found = checked.find(business.business_id());
    if (found != checked.end()) found->second = std::move(business);
  }));
  return checked;
}

absl::Status Write(const v1::RecordVerdictsRequest& request, Checked checked, RecordSink& sink) {
  for (int i = 0; i < request.checks_size(); ++i) {
    const v1::HoursCheck& check = request.checks(i);
    std::optional<v1::Business>& business = checked[check.business_id()];
    if (!business) {
      return absl::InvalidArgumentError(absl::StrCat(
          SourceOf(request, i), ": the dataset \"", request.dataset(), "\" has no business \"",
          absl::Utf8SafeCHexEscape(check.business_id()), "\"; ids are case-sensitive"));
    }
    RETURN_IF_ERROR(At(SourceOf(request, i), ApplyVerdict(check, *business)));
    RETURN_IF_ERROR(sink.Add(*business));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::RecordVerdictsResponse> RecordVerdicts(Database& database,
                                                          const v1::RecordVerdictsRequest& request,
                                                          absl::FunctionRef<bool()> cancelled) {
  const auto revise = [&](Transaction& transaction, DatasetRevision before,
                          RecordSink& sink) -> absl::StatusOr<v1::ImportSummary> {
    if (before.revision == 0) return NoSuchDataset(request.dataset());
    ASSIGN_OR_RETURN(Checked checked, LoadChecked(transaction, before, request));
    RETURN_IF_ERROR(Write(request, std::move(checked), sink));
    return v1::ImportSummary();
  };
  ASSIGN_OR_RETURN(const v1::ImportSummary summary,
                   Revise(database, request.dataset(), revise, cancelled));
  v1::RecordVerdictsResponse response;
  response.set_dataset(summary.dataset());
  response.set_revision(summary.revision());
  response.set_businesses_written(summary.businesses_written());
  return response;
}

absl::StatusOr<int32_t> KeepVerdicts(Transaction& transaction, absl::string_view incoming,
                                     DatasetRevision before) {
  if (before.revision == 0) return 0;
  // Subqueries look each row up by index. A join could take quadratic time, because the planner's
  // statistics may date from before the verdicts.
  const std::string known = absl::StrCat(kBusinessTable.RowsAt(before),
                                         " AS known WHERE business_id = incoming.business_id");
  RETURN_IF_ERROR(
      transaction.Run(absl::Substitute(R"(
      SET LOCAL jit = off;
      UPDATE $0 AS incoming
      SET (hours, unknown_days, verdict, closed_for_good) = (
        SELECT hours, unknown_days, verdict, incoming.closed_for_good OR verdict = 'CLOSED_FOR_GOOD'
        FROM $1)
      WHERE verdict = '' AND (SELECT verdict FROM $1) <> ''
        AND (hours = '{}' OR hours IN (
          SELECT hours FROM $2 WHERE business_id = incoming.business_id));
      UPDATE $0 AS incoming SET verdict = 'CLOSED_FOR_GOOD', closed_for_good = true
      WHERE verdict = '' AND (SELECT verdict FROM $1) = 'CLOSED_FOR_GOOD')",
                                       incoming, known, kBusinessTable.NameIn(before.dataset_id))));
  ASSIGN_OR_RETURN(const Rows ended, transaction.Query(absl::Substitute(
                                         "SELECT count(*) FROM $0 AS incoming WHERE verdict = '' "
                                         "AND (SELECT verdict FROM $1) <> ''",
                                         incoming, known)));
  return ended[0].Int32(0);
}

}  // namespace maitre::storage
