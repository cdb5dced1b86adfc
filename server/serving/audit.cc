#include "server/serving/audit.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/status.h"
#include "engine/hours/examples.h"
#include "engine/records/osm_hours.h"
#include "server/serving/first_calls.h"
#include "server/serving/hours_answers.h"
#include "storage/datasets/chunks.h"
#include "storage/datasets/datasets.h"

namespace maitre {
namespace {

constexpr int kDefaultLimit = 50;

using Ids = std::vector<std::string>;

absl::Status Gone() { return absl::CancelledError("the client has gone"); }

absl::StatusOr<Ids> Unchecked(storage::Database& database, const Pin& pin) {
  ASSIGN_OR_RETURN(const Snapshot listings, storage::LoadListings(database, pin.data));
  Ids ids;
  for (const v1::Business& business : listings.businesses()) {
    if (ListsHours(business) && !business.closed_for_good() &&
        business.verdict() == v1::VERDICT_UNSPECIFIED) {
      ids.push_back(business.business_id());
    }
  }
  return ids;
}

}  // namespace

absl::Status AuditHours(storage::Database& database, LoadedModels& models,
                        const v1::AuditHoursRequest& request,
                        absl::FunctionRef<bool(const v1::AuditFinding&)> send,
                        absl::FunctionRef<bool()> cancelled) {
  if (request.limit() < 0) return absl::InvalidArgumentError("limit must not be negative");
  ASSIGN_OR_RETURN(const Pin pin, models.Choose({v1::HOURS, request.model(), request.dataset(),
                                                 request.min_revision()}));
  const size_t limit = request.limit() == 0 ? kDefaultLimit : request.limit();
  if (!request.new_region().empty())
    return SendFirstCalls(database, pin, request, limit, send, cancelled);

  // Gives `take` the finding for each id, in their order.
  const auto audit = [&](absl::Span<const std::string> ids, const v1::HoursOptions& options,
                         auto take) -> absl::Status {
    const auto judge = [&](absl::Span<const std::string> chunk,
                           const Snapshot& snapshot) -> absl::Status {
      if (cancelled()) return Gone();
      ASSIGN_OR_RETURN(auto findings, pin.hours_model().Audit(snapshot, options));
      for (const std::string& id : chunk) {
        if (!take(findings.at(snapshot.Find(id).value()))) return Gone();
      }
      return absl::OkStatus();
    };
    return storage::LoadInChunks(database, pin.data, ids, kRestaurantsPerChunk,
                                 /*ahead=*/!options.evidence(), judge);
  };

  ASSIGN_OR_RETURN(const Ids unchecked, Unchecked(database, pin));
  v1::HoursOptions without_evidence = request.options();
  without_evidence.clear_evidence();
  std::vector<std::pair<float, std::string>> ranking;
  RETURN_IF_ERROR(audit(unchecked, without_evidence, [&](const v1::AuditFinding& finding) {
    ranking.emplace_back(-finding.suspicion(), finding.business().business_id());
    return true;
  }));
  std::ranges::sort(ranking);

  Ids chosen;
  for (size_t i = 0; i < std::min(limit, ranking.size()); ++i) chosen.push_back(ranking[i].second);
  return audit(chosen, request.options(), [&](v1::AuditFinding& finding) {
    const v1::Business& business = finding.business();
    finding.set_listed_opening_hours(FormatOsmHours(business.hours(), business.unknown_days()));
    Finish(pin.provenance, *finding.mutable_suggested());
    return send(finding);
  });
}

}  // namespace maitre
