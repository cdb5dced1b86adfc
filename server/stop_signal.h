// SIGTERM and SIGINT. A second one ends the process at once.
#pragma once

#include "absl/time/time.h"

namespace maitre {

void CatchStopSignals();

// Returns once one has come, now or earlier.
void AwaitStopSignal();

bool HasStopSignalCome();

// Ends the process after this long, whatever it is then stuck on.
void ExitAtLatestIn(absl::Duration time);

}  // namespace maitre
