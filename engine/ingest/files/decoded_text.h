#pragma once

#include <memory>
#include <string>

#include "engine/ingest/files/byte_source.h"

namespace maitre {

inline constexpr char kByteOrderMark[] = "\uFEFF";

// As UTF-8, text that is in an encoding that iconv knows by this name. An unknown name, and later
// any bytes that do not decode, are INVALID_ARGUMENT.
absl::StatusOr<std::unique_ptr<ByteSource>> DecodeText(ByteSource& encoded,
                                                       const std::string& encoding);

// The error for text that was expected to be UTF-8.
absl::Status NotUtf8();

}  // namespace maitre
