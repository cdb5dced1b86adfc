// SIGTERM and SIGINT. A second one ends the process at once.
#pragma once

#include "absl/time/time.h"

namespace maitre {

void CatchStopSignals();

// Waits for either signal. It returns at once if one has come already.
void AwaitStopSignal();

bool HasStopSignalCome();

// Ends the process after this long, whatever it is then stuck on.
void ExitAtLatestIn(absl::Duration time);

}  // namespace maitre
