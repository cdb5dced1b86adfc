#include "server/stop_signal.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

namespace maitre {
namespace {

sem_t signalled;
std::atomic<bool> has_come = false;

}  // namespace

void CatchStopSignals() {
  sem_init(&signalled, 0, 0);
  struct sigaction action {};
  action.sa_handler = [](int) {
    has_come = true;
    sem_post(&signalled);
  };
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGINT, &action, nullptr);
}

void AwaitStopSignal() {
  while (sem_wait(&signalled) != 0) {
  }
}

bool HasStopSignalCome() { return has_come; }

void ExitAtLatestIn(absl::Duration time) {
  std::signal(SIGALRM, [](int) {
    constexpr char kLine[] = "level=warning msg=\"could not stop in time; exiting anyway\"\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kLine, sizeof kLine - 1);
    _exit(EXIT_FAILURE);
  });
  alarm(absl::ToInt64Seconds(time));
}

}  // namespace maitre
