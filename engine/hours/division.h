// Divides restaurants into those to learn from and those to test on.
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

struct Division {
  // Follows a protocol. `other` holds the restaurants of its test dataset, if it has one. With
  // `validation`, the restaurants of the default test part are neither learned from nor tested.
  static absl::StatusOr<Division> By(const v1::HoursProtocol& protocol, bool validation,
                                     const Examples& listed, const Examples* other);

  // Cross-validation. Folds that would test nothing are left out.
  static Division Folds(const Examples& examples, uint32_t folds, Lot lot);

  // Tests on every restaurant, for models that were trained elsewhere. Baselines learn from the
  // same restaurants, which flatters them.
  static Division Everything(const Examples& listed, bool validation);

  // Stops testing on these restaurants.
  void Exclude(absl::FunctionRef<bool(const v1::Business&)> excluded);

  Examples pool;
  Examples test;
  // Each learns from positions `rest` in `pool`, and tests positions `held` in `test`.
  std::vector<Fold> folds;
};

// Where a restaurant falls when the protocol names no split.
Part DefaultPart(const v1::Business& business);

// "Las Vegas, NV", or as much of that as is known.
std::string CityOf(const v1::Business& business);

// Up to `most` of their cities, those with the most restaurants first.
std::vector<std::string> LargestCities(const Examples& examples, size_t most);

// Whether a business is in this city, whatever the case and spacing.
bool IsIn(const v1::Business& business, absl::string_view city);

}  // namespace maitre
