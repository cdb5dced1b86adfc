#pragma once

#include <string>

#include "maitre/v1/prediction.pb.h"

namespace maitre::cli {

// One line of JSON-LD: a schema.org Restaurant, with its place if the answer has one, and with no
// hours unless they are fit to print. A closed day has an entry, and a withheld day has none.
//
// What schema.org has no property for goes into `additionalProperty`, which always says that the
// hours are inferred. Each entry of the hours says so too, as it may be copied by itself.
std::string SchemaOrgLine(const v1::PredictHoursResponse& week);

}  // namespace maitre::cli
