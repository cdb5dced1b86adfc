#include "server/serving/record_hours.h"

#include <utility>

#include "base/status.h"
#include "engine/ingest/loose_records.h"
#include "server/serving/hours_answers.h"

namespace maitre {

absl::StatusOr<std::vector<v1::PredictHoursResponse>> PredictRecordHours(
    LoadedModels& models, const std::function<bool(v1::PredictRecordHoursRequest&)>& read) {
  v1::PredictRecordHoursRequest request;
  if (!read(request)) return absl::InvalidArgumentError("send at least one message");
  ASSIGN_OR_RETURN(Pin pin, models.Choose({v1::HOURS, request.model()}));
  const v1::HoursOptions options = request.options();
  v1::PredictHoursRequest given;
  given.set_known_opening_hours(request.known_opening_hours());
  ASSIGN_OR_RETURN(const KnownDays known, KnownIn(given));

  bool first = true;
  const auto next = [&](FilePiece& piece) {
    if (!std::exchange(first, false) && !read(request)) return false;
    piece = {request.file(), std::move(*request.mutable_records())};
    return true;
  };
  ASSIGN_OR_RETURN(const Snapshot snapshot, ReadLooseRecords(next));
  ASSIGN_OR_RETURN(auto weeks, pin.hours_model().Predict(snapshot, options, known));
  pin.provenance.clear_dataset();
  pin.provenance.clear_revision();
  for (v1::PredictHoursResponse& week : weeks) Finish(pin.provenance, week);
  return weeks;
}

}  // namespace maitre
