#include "absl/strings/str_cat.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/exports/audit_sheet.h"
#include "clients/cli/failure.h"
#include "clients/cli/input.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

// About 60,000 rows with their evidence.
constexpr size_t kLargestSheetBytes = 64'000'000;

}  // namespace

void Audit(const Client& client, const Console& console, const AuditOptions& options) {
  if (console.json() && options.csv) {
    throw Failure(ExitCode::kBadInput, "audit takes one of --json and --csv");
  }
  v1::AuditHoursRequest request = options.request;
  if (options.csv) request.mutable_options()->set_evidence(true);

  int rank = 0;
  v1::Provenance provenance;
  client.Stream<v1::AuditFinding>(request, [&](const v1::AuditFinding& finding) {
    if (++rank == 1) provenance = finding.suggested().provenance();
    if (!options.csv) return console.Show(finding, rank);
    Write((rank == 1 ? SheetHeader() : "") + SheetLine(finding, rank));
  });
  if (console.json()) return;
  const bool first_calls = !request.new_region().empty();
  if (rank == 0) {
    if (options.csv) Write(SheetHeader());
    return Note(first_calls ? "Every open restaurant there lists its hours."
                            : "No open restaurant has listed hours that are still to be checked.");
  }
  Note(absl::StrCat(first_calls ? Count(rank, "restaurant") + " to call, the most instructive"
                                : Count(rank, "finding") + ", the most suspicious",
                    " first, by ", Describe(provenance), "."));
  if (!options.csv) {
    if (first_calls) Note("Add --csv for a sheet in which to fill in their hours.");
    return;
  }
  Note(absl::StrCat("Fill in each verdict as ", first_calls ? "" : "confirmed, ",
                    "corrected (with corrected_hours), accepted or closed for good.\n",
                    "Then: maitre audit import ", provenance.dataset(), " FILE"));
}

void ImportVerdicts(const Client& client, const Console& console, const VerdictOptions& options) {
  Input input(options.file);
  const std::string text = input.Read(kLargestSheetBytes);
  if (!input.Read(1).empty()) {
    throw Failure(ExitCode::kBadInput,
                  absl::StrCat(input.name(), " is larger than the limit of ",
                               Bytes(kLargestSheetBytes), "; import it in parts"));
  }
  v1::RecordVerdictsRequest request;
  request.set_dataset(options.dataset);
  for (v1::HoursCheck& check : ReadSheet(text, input.name())) {
    *request.add_checks() = std::move(check);
  }
  const auto recorded = client.Call<v1::RecordVerdictsResponse>(request);
  if (console.json()) return Write(JsonLine(recorded));
  console.Say(absl::StrCat("Read ", Count(request.checks_size(), "verdict"), ", ",
                           Count(recorded.businesses_written()), " of them new. Dataset ",
                           recorded.dataset(), " is at revision ", recorded.revision(), "."));
  if (recorded.businesses_written() > 0) console.Say("Train again to learn from them.");
}

}  // namespace maitre::cli
