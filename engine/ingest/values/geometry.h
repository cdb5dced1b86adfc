#pragma once

#include <limits>
#include <optional>

#include "engine/ingest/formats/node.h"

namespace maitre {

struct Point {
  double latitude = 0;
  double longitude = 0;
};

// The box around some points.
class Bounds {
 public:
  void Add(Point point);
  // Adds the points of a GeoJSON geometry, of Overpass's objects with "lat" and "lon", of its
  // "bounds", or of well-known text such as "POINT (20.5 10.5)". Anything else has none.
  void Add(const Node& geometry);

  std::optional<Point> Centre() const;

 private:
  void AddWellKnownText(absl::string_view text);

  static constexpr double kFar = std::numeric_limits<double>::infinity();
  Point least_ = {kFar, kFar};
  Point most_ = {-kFar, -kFar};
};

}  // namespace maitre
