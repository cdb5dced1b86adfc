// Who is at the other end of a loopback connection.
#pragma once

#include "absl/status/status.h"

namespace maitre {

// OK if the client of an accepted TCP socket belongs to this process's user, to a member of its
// group, or to root. Otherwise PERMISSION_DENIED with advice, also if the kernel cannot tell.
absl::Status CheckLocalUser(int socket);

}  // namespace maitre
