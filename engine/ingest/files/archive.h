#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "engine/ingest/files/byte_source.h"

namespace maitre {

// Called for each file in an archive. The name may be any bytes, and is empty if it cannot be
// decoded.
using ReadMember = absl::FunctionRef<absl::Status(absl::string_view name, ByteSource& bytes)>;

// Streams the entries of a tar or zip archive, in order. Folders and links are left out. An archive
// that is cut or corrupt is INVALID_ARGUMENT.
absl::Status ReadArchive(ByteSource& source, ReadMember read);

}  // namespace maitre
