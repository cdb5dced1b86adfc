#include "engine/ingest/zstd_source.h"

#include <zstd.h>
#include <zstd_errors.h>

#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

absl::Status ZstdError(size_t result) {
  if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
    return BadInput("its zstd window is over ", 1 << (kMaxZstdWindowLog - 20),
                    " MB; decompress it first, with `zstd -d --long=31`");
  }
  return BadInput("its zstd data is corrupt (", ZSTD_getErrorName(result),
                  "); copy or download the file again");
}

}  // namespace

ZstdSource::ZstdSource(ByteSource& compressed)
    : compressed_(compressed),
      context_(ZSTD_createDCtx(), ZSTD_freeDCtx),
      output_(ZSTD_DStreamOutSize(), '\0') {
  ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, kMaxZstdWindowLog);
}

absl::StatusOr<absl::string_view> ZstdSource::Read() {
  ZSTD_outBuffer output{output_.data(), output_.size(), 0};
  while (output.pos == 0) {
    if (input_.empty()) {
      ASSIGN_OR_RETURN(input_, compressed_.Read());
    }
    const bool input_ended = input_.empty();
    if (input_ended && !in_frame_) break;

    ZSTD_inBuffer input{input_.data(), input_.size(), 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &output, &input);
    if (ZSTD_isError(result)) return ZstdError(result);
    input_.remove_prefix(input.pos);
    in_frame_ = result != 0;
    if (input_ended && in_frame_ && output.pos == 0) {
      return BadInput("its zstd data is cut short; copy or download the file again");
    }
  }
  return absl::string_view(output_.data(), output.pos);
}

}  // namespace maitre
