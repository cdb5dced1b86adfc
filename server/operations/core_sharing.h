// How a worker shares the processor with its server and with other programs.
//
// A low priority would not do: Linux gives a process at niceness 19 a seventieth of a core that any
// other program wants, and an unprivileged process can never raise its priority again. So a worker
// keeps the usual priority, and is kept off some cores while predictions are being asked for. It
// always keeps a share of the cores, so constant traffic slows it and never stops it.
#pragma once

#include <sys/types.h>

#include "absl/time/time.h"
#include "server/serving/traffic.h"

namespace maitre {

// How many of `cores` a worker may run on, while serving keeps `server_load` cores busy.
int CoresForWorker(int cores, double server_load);

// Chooses the cores of one worker, from within its server.
class WorkerCores {
 public:
  // How often to call Adjust. When predictions resume after a quiet time, a worker may still be
  // using every core for this long.
  static constexpr absl::Duration kPeriod = absl::Milliseconds(30);

  // `traffic` must outlive this.
  explicit WorkerCores(const Traffic& traffic);

  void Adjust(pid_t worker);

 private:
  void MeasureLoad();

  const Traffic& traffic_;
  const int cores_;
  bool ever_confined_ = false;
  // The cores that the server has lately kept busy, and its clocks when that was measured.
  double load_ = 0;
  absl::Duration measured_at_;
  absl::Duration processor_time_;
};

// Call it from a worker's first thread, before it starts others. It helps when a server thread must
// share a core with the worker. The worker's threads then never preempt others when they wake, and
// since Linux 6.12 a waking server thread, with its shorter time slice, may preempt them.
void AskForLongTimeSlices();

}  // namespace maitre
