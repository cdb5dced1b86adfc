#pragma once

#include <memory>
#include <string>

#include "engine/ingest/byte_source.h"

struct ZSTD_DCtx_s;

namespace maitre {

// The contents of a zstd stream of one or more frames. A cut or corrupt one is INVALID_ARGUMENT.
class ZstdSource : public ByteSource {
 public:
  explicit ZstdSource(ByteSource& compressed);

  absl::StatusOr<absl::string_view> Read() override;

 private:
  ByteSource& compressed_;
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
  absl::string_view input_;
  std::string output_;
  bool in_frame_ = false;
};

}  // namespace maitre
