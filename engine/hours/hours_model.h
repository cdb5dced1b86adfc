#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/hours/decoder.h"
#include "engine/hours/estimator.h"
#include "engine/pipeline/registry.h"
#include "engine/records/snapshot.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// What a model makes of some restaurants.
struct Forecasts {
  Block probabilities;  // restaurants x 168
  std::vector<Week> weeks;
};

// A model of opening hours. Once fitted or loaded, it is safe to call from many threads.
class HoursModel {
 public:
  // DATA_LOSS if the artifact is damaged; FAILED_PRECONDITION if it needs a plugin or a format
  // that this build lacks. The artifact is not needed afterwards.
  static absl::StatusOr<std::unique_ptr<const HoursModel>> Load(const Registry& registry,
                                                                absl::string_view artifact);

  explicit HoursModel(const Recipe& recipe) : estimator_(Estimator::For(recipe)) {}

  absl::Status Fit(const Examples& examples, const Job& job);

  absl::StatusOr<Forecasts> Forecast(const MaitreCorpus& corpus,
                                     absl::Span<const MaitreRow> rows) const;

  // One answer for each of snapshot.businesses(), complete but for its provenance. An answer does
  // not depend on which other businesses are asked about with it.
  absl::StatusOr<std::vector<v1::PredictHoursResponse>> Predict(const Snapshot& snapshot) const;

  void Transfer(sdk::State& state) { state(*estimator_, decoder_); }

 private:
  std::unique_ptr<Estimator> estimator_;
  Decoder decoder_;
};

}  // namespace maitre
