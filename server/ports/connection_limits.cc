#include "server/ports/connection_limits.h"

#include <sys/resource.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "server/log.h"

namespace maitre {
namespace {

// The descriptors kept for other uses than clients' connections. An idle server has some 25 files
// open, and a database connection in use takes two.
constexpr rlim_t kOtherDescriptors = 1024;

}  // namespace

ConnectionLimits ReserveDescriptors(ConnectionLimits wanted) {
  const rlim_t needed = kOtherDescriptors + wanted.grpc + wanted.http;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min(needed, files.rlim_max));
  setrlimit(RLIMIT_NOFILE, &files);
  if (files.rlim_cur >= needed) return wanted;

  const int room =
      static_cast<int>(files.rlim_cur - std::min(kOtherDescriptors, files.rlim_cur / 4));
  const int http = std::min(wanted.http, room / 3);
  const int grpc = std::min(wanted.grpc, room - http);
  if (grpc < wanted.grpc || http < wanted.http) {
    LogWarning("the limit on open files allows fewer connections; raise ulimit -Hn or LimitNOFILE",
               {{"files", absl::StrCat(files.rlim_cur)},
                {"grpc", absl::StrCat(grpc)},
                {"http", absl::StrCat(http)}});
  }
  return {grpc, http};
}

}  // namespace maitre
