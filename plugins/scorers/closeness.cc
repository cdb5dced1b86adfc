#include <array>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/vectorised.h"
#include "plugins/scorers/actions.h"
#include "plugins/scorers/kernels.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

constexpr float kEarthRadiusKm = 6371;
// Points are measured in batches of this many. All take the same vector code, even in a short
// list, so a restaurant's result does not depend on those beside it.
constexpr size_t kBatch = 64;

using Lanes = std::array<float, kBatch>;

struct Place {
  float x;
  float y;
  float z;
  float share;
};

// The sum over the places of share / (1 + (distance / reach)^2), at two reaches. Each is given as
// 1 / reach^2.
MAITRE_VECTORISED std::array<Lanes, 2> Measure(std::span<const Place> places,
                                               const std::array<Lanes, 3>& points, float near,
                                               float far) {
  std::array<Lanes, 2> sums = {};
  for (const Place place : places) {
    for (size_t i = 0; i < kBatch; ++i) {
      const float x = points[0][i] - place.x;
      const float y = points[1][i] - place.y;
      const float z = points[2][i] - place.z;
      const float square = x * x + y * y + z * z;
      const float by_near = 1 + near * square;
      const float by_far = 1 + far * square;
      const float over_both = place.share / (by_near * by_far);  // One division serves the two.
      sums[0][i] += over_both * by_far;
      sums[1][i] += over_both * by_near;
    }
  }
  return sums;
}

bool IsKnown(const float* point) { return point[0] != 0 || point[1] != 0 || point[2] != 0; }

class Closeness : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "closeness",
        .kind = MAITRE_SCORER,
        .help =
            "Scores how close a restaurant is to the user's restaurants, at a near scale and a far "
            "one. Its input is the step globe_point.",
        .parameters =
            {Fading::Parameter("730"),
             sdk::Number(
                 "near_km", "0.5", 0.01, 1e4,
                 "The distance in kilometres at which closeness is halved, on the near scale."),
             sdk::Number(
                 "far_km", "4", 0.01, 1e4,
                 "The distance in kilometres at which closeness is halved, on the far scale."),
             sdk::Integer("places", "24", 1, 1e6,
                          "The most of the user's restaurants to measure from.")},
        .abilities = MAITRE_NEEDS_FEATURES,
    };
  }

  explicit Closeness(const sdk::Settings& settings)
      : fading_(settings),
        near_(std::pow(kEarthRadiusKm / settings.Number("near_km"), 2)),
        far_(std::pow(kEarthRadiusKm / settings.Number("far_km"), 2)),
        most_(settings.Integer("places")) {}

  void Fit(const sdk::Call& call) override {
    const MaitreBlock& block = call.blocks().front();
    if (call.blocks().size() != 1 || block.starts != nullptr ||
        (block.columns != 0 && block.columns != 3))
      throw std::invalid_argument("it takes the block of globe_point");
  }

  void Apply(const sdk::Call& call) const override {
    const MaitreBlock& block = call.blocks().front();
    const size_t count = call.candidate_count();
    const std::span<float> out = call.WriteDense(block.columns > 0 ? kSignals.size() : 0, count);
    if (out.empty()) return;
    const std::vector<Place> places = PlacesOf(call);
    if (places.empty()) return;
    for (size_t first = 0; first < count; first += kBatch) {
      const size_t size = std::min(kBatch, count - first);
      std::array<Lanes, 3> points = {};
      for (size_t i = 0; i < size; ++i) {
        const float* point = sdk::RowOf(block, call.candidate(first + i)).values;
        for (size_t axis = 0; axis < points.size(); ++axis) points[axis][i] = point[axis];
        out[2 * count + first + i] = !IsKnown(point);
      }
      const std::array<Lanes, 2> sums = Measure(places, points, near_, far_);
      std::copy_n(sums[0].begin(), size, &out[first]);
      std::copy_n(sums[1].begin(), size, &out[count + first]);
    }
    TakeLogs(out.first(2 * count), 1 / kFloor);
  }

  std::string ColumnName(uint32_t signal) const override { return kSignals[signal]; }

 private:
  static constexpr std::array kSignals = {"near", "within reach", "no coordinates"};
  // Closeness below this, which is that of 30 times the reach, hardly differs from none.
  static constexpr float kFloor = 1e-3;

  std::vector<Place> PlacesOf(const sdk::Call& call) const {
    const MaitreBlock& block = call.blocks().front();
    std::vector<sdk::Entry> visited = fading_.Places(call.actions());
    std::erase_if(visited, [&](const sdk::Entry& place) {
      return !IsKnown(sdk::RowOf(block, place.column).values);
    });
    KeepGreatest(visited, most_);
    const float total = TotalOf(visited);
    std::vector<Place> places;
    for (const auto [restaurant, weight] : visited) {
      const float* point = sdk::RowOf(block, restaurant).values;
      places.push_back({point[0], point[1], point[2], weight / total});
    }
    return places;
  }

  Fading fading_;
  float near_;
  float far_;
  size_t most_;
};

}  // namespace

const MaitreComponent* ClosenessComponent() { return sdk::Export<Closeness>(); }

}  // namespace maitre::plugins
