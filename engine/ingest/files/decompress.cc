#include "engine/ingest/files/decompress.h"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <string>

#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

class Decompressor : public ByteSource {
 public:
  absl::StatusOr<absl::string_view> Read() final {
    while (true) {
      if (input_.empty()) {
        ASSIGN_OR_RETURN(input_, compressed_.Read());
      }
      const bool input_ended = input_.empty();
      if (input_ended && whole_) return absl::string_view();
      ASSIGN_OR_RETURN(const Step step, Run(input_, output_));
      input_.remove_prefix(step.consumed);
      whole_ = step.whole;
      if (step.produced > 0) return absl::string_view(output_.data(), step.produced);
      if (input_ended && !whole_) return Damaged("cut short");
    }
  }

 protected:
  struct Step {
    size_t consumed;
    size_t produced;
    bool whole;  // Whether the stream may end here.
  };

  Decompressor(absl::string_view format, ByteSource& compressed)
      : format_(format), compressed_(compressed) {}

  // `input` is empty only at its end.
  virtual absl::StatusOr<Step> Run(absl::string_view input, std::string& output) = 0;

  // Runs `code` on a stream of zlib or liblzma, which name their fields alike.
  static Step RunStream(auto& stream, absl::string_view input, std::string& output, auto code) {
    stream.next_in = reinterpret_cast<const uint8_t*>(input.data());
    stream.avail_in = input.size();
    stream.next_out = reinterpret_cast<uint8_t*>(output.data());
    stream.avail_out = output.size();
    const bool whole = code();
    return {input.size() - stream.avail_in, output.size() - stream.avail_out, whole};
  }

  absl::Status Damaged(absl::string_view how) const {
    return BadInput("its ", format_, " data is ", how, "; copy or download the file again");
  }
  absl::Status WindowTooLarge() const {
    return BadInput("its ", format_, " window is over ", 1 << (kMaxWindowLog - 20),
                    " MB; decompress it first");
  }

 private:
  static constexpr size_t kOutputBytes = 128 << 10;

  absl::string_view format_;
  ByteSource& compressed_;
  absl::string_view input_;
  std::string output_ = std::string(kOutputBytes, '\0');
  bool whole_ = false;
};

class Gzip : public Decompressor {
 public:
  explicit Gzip(ByteSource& compressed) : Decompressor("gzip", compressed) {
    constexpr int kGzipWrapper = 16;
    inflateInit2(&stream_, MAX_WBITS + kGzipWrapper);
  }
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  absl::StatusOr<Step> Run(absl::string_view input, std::string& output) override {
    if (result_ == Z_STREAM_END) {
      // tar pads what it writes to a pipe.
      const size_t zeros = std::min(input.find_first_not_of('\0'), input.size());
      if (zeros > 0) return Step{zeros, 0, true};
      inflateReset(&stream_);
    }
    const Step step = RunStream(stream_, input, output, [&] {
      result_ = inflate(&stream_, Z_NO_FLUSH);
      return result_ == Z_STREAM_END;
    });
    if (step.whole || result_ == Z_OK || result_ == Z_BUF_ERROR) return step;
    return Damaged("corrupt");
  }

  z_stream stream_ = {};
  int result_ = Z_OK;
};

class Xz : public Decompressor {
 public:
  explicit Xz(ByteSource& compressed) : Decompressor("xz", compressed) {
    constexpr uint64_t kBesideWindow = 1 << 20;
    result_ =
        lzma_stream_decoder(&stream_, (1 << kMaxWindowLog) + kBesideWindow, LZMA_CONCATENATED);
  }
  ~Xz() override { lzma_end(&stream_); }

 private:
  absl::StatusOr<Step> Run(absl::string_view input, std::string& output) override {
    const Step step = RunStream(stream_, input, output, [&] {
      result_ = lzma_code(&stream_, input.empty() ? LZMA_FINISH : LZMA_RUN);
      return result_ == LZMA_STREAM_END;
    });
    if (step.whole || result_ == LZMA_OK || result_ == LZMA_BUF_ERROR) return step;
    return result_ == LZMA_MEMLIMIT_ERROR ? WindowTooLarge() : Damaged("corrupt");
  }

  lzma_stream stream_ = LZMA_STREAM_INIT;
  lzma_ret result_ = LZMA_OK;
};

class Zstd : public Decompressor {
 public:
  explicit Zstd(ByteSource& compressed) : Decompressor("zstd", compressed) {
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, kMaxWindowLog);
  }
  ~Zstd() override { ZSTD_freeDCtx(context_); }

 private:
  absl::StatusOr<Step> Run(absl::string_view input, std::string& output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const size_t result = ZSTD_decompressStream(context_, &out, &in);
    if (!ZSTD_isError(result)) return Step{in.pos, out.pos, result == 0};
    return ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge
               ? WindowTooLarge()
               : Damaged("corrupt");
  }

  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

}  // namespace

std::unique_ptr<ByteSource> Gunzip(ByteSource& compressed) {
  return std::make_unique<Gzip>(compressed);
}
std::unique_ptr<ByteSource> Unxz(ByteSource& compressed) {
  return std::make_unique<Xz>(compressed);
}
std::unique_ptr<ByteSource> Unzstd(ByteSource& compressed) {
  return std::make_unique<Zstd>(compressed);
}

}  // namespace maitre
