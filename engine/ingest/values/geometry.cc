#include "engine/ingest/values/geometry.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"

namespace maitre {
namespace {

std::optional<Point> PointOf(absl::string_view latitude, absl::string_view longitude) {
  const std::optional<double> north = ParseNumber(latitude);
  const std::optional<double> east = ParseNumber(longitude);
  return north && east ? std::optional(Point{*north, *east}) : std::nullopt;
}

}  // namespace

void Bounds::Add(Point point) {
  least_ = {std::min(least_.latitude, point.latitude), std::min(least_.longitude, point.longitude)};
  most_ = {std::max(most_.latitude, point.latitude), std::max(most_.longitude, point.longitude)};
}

void Bounds::Add(const Node& geometry) {
  const std::vector<Node>& parts = geometry.parts;
  if (geometry.is_text()) return AddWellKnownText(geometry.text);
  if (geometry.is_list() && parts.size() >= 2 && parts[0].is_text()) {
    // GeoJSON has the longitude first.
    if (const std::optional<Point> point = PointOf(parts[1].text, parts[0].text)) Add(*point);
    return;
  }
  for (const auto& [north, east] :
       {std::pair{"lat", "lon"}, {"minlat", "minlon"}, {"maxlat", "maxlon"}}) {
    const Node* latitude = MemberOf(geometry, north);
    const Node* longitude = MemberOf(geometry, east);
    if (latitude == nullptr || longitude == nullptr) continue;
    if (const std::optional<Point> point = PointOf(latitude->text, longitude->text)) Add(*point);
  }
  for (const Node& part : parts) {
    if (geometry.is_list() || part.name == "coordinates" || part.name == "geometries") Add(part);
  }
}

void Bounds::AddWellKnownText(absl::string_view text) {
  for (const absl::string_view position : absl::StrSplit(text, absl::ByAnyChar("(),"))) {
    const std::pair<absl::string_view, absl::string_view> numbers =
        absl::StrSplit(position, ' ', absl::SkipEmpty());
    if (const std::optional<Point> point = PointOf(numbers.second, numbers.first)) Add(*point);
  }
}

std::optional<Point> Bounds::Centre() const {
  if (least_.latitude > most_.latitude) return std::nullopt;
  return Point{(least_.latitude + most_.latitude) / 2, (least_.longitude + most_.longitude) / 2};
}

}  // namespace maitre
