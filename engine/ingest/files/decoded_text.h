#pragma once

#include <memory>
#include <string>

#include "engine/ingest/files/byte_source.h"

namespace maitre {

inline constexpr char kByteOrderMark[] = "\uFEFF";

// Converts text to UTF-8 from the encoding with this iconv name. An unknown name is
// INVALID_ARGUMENT, and so is a later Read of bytes that do not decode.
absl::StatusOr<std::unique_ptr<ByteSource>> DecodeText(ByteSource& encoded,
                                                       const std::string& encoding);

// The error for text that was expected to be UTF-8.
absl::Status NotUtf8();

}  // namespace maitre
