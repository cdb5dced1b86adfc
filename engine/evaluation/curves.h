// Where the curves of an evaluation end.
#pragma once

#include "engine/evaluation/experiment.h"
#include "maitre/v1/results.pb.h"

namespace maitre {

// A sweep can ask for more than the data has, as when chi2.k exceeds the number of words. All such
// values give the same model, so this removes all but the smallest of them from the curve. If a
// curve then ends before the largest value that was asked for, its last point is marked with the
// metric "end_of_data".
void EndCurvesWithData(const Experiment& experiment, v1::Evaluation& evaluation);

}  // namespace maitre
