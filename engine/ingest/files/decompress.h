// Decompresses a stream, or several concatenated ones. A stream that is truncated or corrupt is
// INVALID_ARGUMENT. These call the codecs' own libraries, because libarchive accepts a gzip with a
// bad checksum, and does not limit the memory that a decompression window takes.
#pragma once

#include <memory>

#include "engine/ingest/files/byte_source.h"

namespace maitre {

std::unique_ptr<ByteSource> Gunzip(ByteSource& compressed);
std::unique_ptr<ByteSource> Unxz(ByteSource& compressed);
std::unique_ptr<ByteSource> Unzstd(ByteSource& compressed);

}  // namespace maitre
