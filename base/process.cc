#include "base/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace maitre {
namespace {

template <typename Condition>
bool PollUntil(absl::Duration timeout, Condition condition) {
  const auto start = std::chrono::steady_clock::now();
  while (!condition()) {
    if (absl::FromChrono(std::chrono::steady_clock::now() - start) >= timeout) return false;
    absl::SleepFor(absl::Milliseconds(10));
  }
  return true;
}

void AddInheritedEnvironment(std::vector<std::string>& environment) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const absl::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto sets_it = [&](const std::string& each) { return absl::StartsWith(each, name); };
    if (std::ranges::none_of(environment, sets_it)) environment.emplace_back(*entry);
  }
}

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& each : strings) pointers.push_back(each.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

absl::StatusOr<Descriptor> Descriptor::Open(const std::filesystem::path& path, int flags) {
  const int number = open(path.c_str(), flags | O_CLOEXEC, 0600);
  if (number < 0) return absl::ErrnoToStatus(errno, absl::StrCat("cannot open ", path.string()));
  return Descriptor(number);
}

absl::StatusOr<Descriptor> Descriptor::Copy(int number) {
  const int copy = fcntl(number, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return absl::ErrnoToStatus(errno, absl::StrCat("cannot use descriptor ", number));
  return Descriptor(copy);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool Descriptor::Lock(absl::Duration timeout) const {
  return PollUntil(timeout, [&] { return flock(number_, LOCK_EX | LOCK_NB) == 0; });
}

std::string Process::Exit::ToString() const {
  return signal == 0 ? absl::StrCat("exit code ", code)
                     : absl::StrCat("signal ", signal, " (", strsignal(signal), ")");
}

absl::StatusOr<Process> Process::Spawn(Command command) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [here, there] : command.descriptors) {
    posix_spawn_file_actions_adddup2(&actions, here, there);
  }
  if (std::ranges::count(command.descriptors, STDIN_FILENO, &std::pair<int, int>::second) == 0) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  if (!command.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  }

  // The child must not inherit the signals that this process blocks or ignores.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  AddInheritedEnvironment(command.environment);
  const std::string& program = command.arguments.front();
  pid_t id = 0;
  const int error = posix_spawnp(&id, program.c_str(), &actions, &attributes,
                                 NullTerminated(command.arguments).data(),
                                 NullTerminated(command.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return absl::ErrnoToStatus(error, absl::StrCat("cannot run ", program));
  return Process(id);
}

Process::~Process() {
  if (id_ != 0) kill(-id_, SIGKILL);
  Signal(SIGKILL);  // It may have left its group.
  Wait(absl::InfiniteDuration());
}

void Process::Signal(int signal) {
  if (id_ != 0) kill(id_, signal);
}

bool Process::paused() const {
  siginfo_t info{};
  return id_ != 0 && waitid(P_PID, id_, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
         info.si_pid != 0;
}

std::optional<Process::Exit> Process::Wait(absl::Duration timeout) {
  if (id_ == 0) return exit_;
  int status = 0;
  if (!PollUntil(timeout, [&] { return waitpid(id_, &status, WNOHANG) != 0; })) {
    return std::nullopt;
  }
  id_ = 0;
  exit_ = WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{WEXITSTATUS(status)};
  return exit_;
}

}  // namespace maitre
