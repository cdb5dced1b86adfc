#pragma once

namespace maitre {

// How many connections each port may hold.
struct ConnectionLimits {
  int grpc = 0;
  int http = 0;
};

// Raises the process's limit on open files as far as `wanted` needs, or else as far as it may.
// Returns the connections that then fit, with descriptors left over for PostgreSQL, workers and
// plugins.
ConnectionLimits ReserveDescriptors(ConnectionLimits wanted);

}  // namespace maitre
