// Where the curves of an evaluation end.
#pragma once

#include "engine/evaluation/experiment.h"
#include "maitre/v1/results.pb.h"

namespace maitre {

// A count can ask for more than the data has, as when chi2.k is above the number of words. All such
// values give the same model, and would draw a plateau that says nothing. This keeps only the
// smallest of them. Where a curve so stops short of the largest value asked for, its last point
// gets the figure "end_of_data".
void EndCurvesWithData(const Experiment& experiment, v1::Evaluation& evaluation);

}  // namespace maitre
