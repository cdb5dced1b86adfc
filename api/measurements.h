#pragma once

#include "maitre/v1/results.pb.h"

namespace maitre {

// Sets `unit` from the name of the metric, and `slice_kind`, `subject` and `setting` from the name
// of the slice. The database stores only the two names, so this runs each time that a measurement
// is read from it.
void DescribeMeasurement(v1::Measurement& measurement);

}  // namespace maitre
