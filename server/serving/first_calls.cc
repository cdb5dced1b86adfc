#include "server/serving/first_calls.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "api/quoted.h"
#include "base/status.h"
#include "engine/evaluation/cities.h"
#include "engine/hours/regions/first_calls.h"
#include "engine/records/business.h"
#include "server/serving/hours_answers.h"
#include "storage/datasets/chunks.h"
#include "storage/datasets/datasets.h"

namespace maitre {
namespace {

using Ids = std::vector<std::string>;

absl::Status Gone() { return absl::CancelledError("the client has gone"); }

// The ids of the region's restaurants that are neither marked as closed for good nor never open.
absl::StatusOr<Ids> RestaurantsOf(storage::Database& database, const Pin& pin,
                                  const std::string& region) {
  ASSIGN_OR_RETURN(const Snapshot listings, storage::LoadListings(database, pin.data));
  Ids ids;
  for (const v1::Business& business : listings.businesses()) {
    if (IsRestaurant(business) && !business.closed_for_good() && !business.never_open() &&
        IsInRegion(business, region))
      ids.push_back(business.business_id());
  }
  if (!ids.empty()) return ids;
  return absl::NotFoundError(absl::StrCat("the dataset \"", pin.provenance.dataset(),
                                          "\" has no open restaurant in ", Quoted(region),
                                          "; give a city, a state, or both as in \"Phoenix, AZ\""));
}

Callable CallableOf(const v1::PredictHoursResponse& answer) {
  return {{answer.open_probability().begin(), answer.open_probability().end()}, answer.name()};
}

}  // namespace

absl::Status SendFirstCalls(storage::Database& database, const Pin& pin,
                            const v1::AuditHoursRequest& request, size_t limit,
                            absl::FunctionRef<bool(const v1::AuditFinding&)> send,
                            absl::FunctionRef<bool()> cancelled) {
  // Gives `take` each business and its answer, in the order of the ids, until it returns false.
  const auto predict = [&](const Ids& ids, const v1::HoursOptions& options, auto take) {
    const auto answer = [&](absl::Span<const std::string> chunk,
                            const Snapshot& snapshot) -> absl::Status {
      if (cancelled()) return Gone();
      ASSIGN_OR_RETURN(const auto answers, pin.hours_model().Predict(snapshot, options));
      for (const std::string& id : chunk) {
        const size_t position = snapshot.Find(id).value();
        if (!take(snapshot.businesses()[position], answers[position])) return Gone();
      }
      return absl::OkStatus();
    };
    return storage::LoadInChunks(database, pin.data, ids, kRestaurantsPerChunk,
                                 /*ahead=*/!options.evidence(), answer);
  };

  ASSIGN_OR_RETURN(const Ids all, RestaurantsOf(database, pin, request.new_region()));
  Ids candidates;
  std::vector<Callable> unlisted;
  std::vector<Callable> listed;
  RETURN_IF_ERROR(predict(all, {}, [&](const v1::Business& business, const auto& answer) {
    if (ListsHours(business)) {
      listed.push_back(CallableOf(answer));
    } else if (!HasLikelyClosed(answer)) {
      unlisted.push_back(CallableOf(answer));
      candidates.push_back(business.business_id());
    }
    return true;
  }));

  Ids chosen;
  for (const uint32_t i : ChooseFirstCalls(unlisted, listed, limit))
    chosen.push_back(candidates[i]);
  return predict(chosen, request.options(), [&](const v1::Business& business, const auto& answer) {
    v1::AuditFinding finding;
    *finding.mutable_business() = business;
    Finish(pin.provenance, *finding.mutable_suggested() = answer);
    return send(finding);
  });
}

}  // namespace maitre
