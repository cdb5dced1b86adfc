#include "engine/ingest/rows/map_outlines.h"

#include "absl/strings/numbers.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"
#include "engine/records/checks.h"

namespace maitre {

absl::Status MapOutlines::Add(const Node& record, absl::string_view business_id) {
  const Node* type = MemberOf(record, "type");
  const Node* nodes = MemberOf(record, "nodes");
  const Node* id = MemberOf(record, "id");
  if (int64_t number = 0; type != nullptr && type->text == "node" && id != nullptr &&
                          absl::SimpleAtoi(id->text, &number)) {
    Bounds bounds;
    bounds.Add(record);
    const std::optional<Point> point = bounds.Centre();
    if (point && CheckCoordinates(point->latitude, point->longitude).ok()) nodes_[number] = *point;
  } else if (nodes != nullptr && !business_id.empty()) {
    std::vector<int64_t>& corners = outlines_.emplace_back(business_id, 0).second;
    for (const Node& node : nodes->parts) {
      if (absl::SimpleAtoi(node.text, &number)) corners.push_back(number);
    }
    corners_ += corners.size();
  }
  if (nodes_.size() + corners_ <= kMaxMapNodes) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrCat("a file takes at most ", kMaxMapNodes,
                                            " nodes of a map; ask Overpass for `out center`"));
}

absl::Status MapOutlines::Finish(Intake& intake) const {
  for (const auto& [business_id, corners] : outlines_) {
    Bounds bounds;
    for (const int64_t corner : corners) {
      if (const auto node = nodes_.find(corner); node != nodes_.end()) bounds.Add(node->second);
    }
    const std::optional<Point> centre = bounds.Centre();
    if (!centre) continue;
    BusinessPart part = {.given = {}};
    part.business.set_business_id(business_id);
    part.business.set_latitude(centre->latitude);
    part.business.set_longitude(centre->longitude);
    part.given.set(v1::Business::kLatitudeFieldNumber).set(v1::Business::kLongitudeFieldNumber);
    RETURN_IF_ERROR(intake.Add(std::move(part)));
  }
  return absl::OkStatus();
}

}  // namespace maitre
