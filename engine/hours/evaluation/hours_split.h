// Splits restaurants into those to train on and those to test on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/evaluation/split.h"
#include "engine/hours/examples.h"
#include "engine/pipeline/folds.h"
#include "maitre/v1/study.pb.h"

namespace maitre {

struct HoursSplit {
  // Splits as the protocol says. `other` holds the restaurants of its test dataset, if it has one.
  // With `validation`, the restaurants of the default test part are neither trained on nor tested.
  static absl::StatusOr<HoursSplit> By(const v1::HoursProtocol& protocol, bool validation,
                                       const Examples& listed, const Examples* other);

  // Cross-validation. Folds that would test nothing are left out.
  static HoursSplit Folds(const Examples& examples, uint32_t folds, Lot lot);

  // Tests on every restaurant, for models that were trained elsewhere. Baselines learn from the
  // same restaurants, which flatters them.
  static HoursSplit Everything(const Examples& listed, bool validation);

  // Stops testing on these restaurants.
  void Exclude(absl::FunctionRef<bool(const v1::Business&)> excluded);

  Examples pool;
  Examples test;
  // Each fold trains on the positions `rest` in `pool`, and tests the positions `held` in `test`.
  std::vector<Fold> folds;
};

// Where a restaurant falls when the protocol names no split.
Part DefaultPart(const v1::Business& business);

// Up to `most` of the examples' cities, starting with the one that has the most restaurants.
std::vector<std::string> LargestCities(const Examples& examples, size_t most);

}  // namespace maitre
