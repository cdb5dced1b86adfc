// The contents of compressed streams, each of which may be several joined end to end. One that is
// cut or corrupt is INVALID_ARGUMENT. These call the codecs' own libraries, because libarchive
// accepts a gzip with a bad checksum, and sets no limit on a window.
#pragma once

#include <memory>

#include "engine/ingest/files/byte_source.h"

namespace maitre {

std::unique_ptr<ByteSource> Gunzip(ByteSource& compressed);
std::unique_ptr<ByteSource> Unxz(ByteSource& compressed);
std::unique_ptr<ByteSource> Unzstd(ByteSource& compressed);

}  // namespace maitre
