#include "engine/ingest/files/decoded_text.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "engine/ingest/bad_input.h"

namespace maitre {
namespace {

class DecodedText : public ByteSource {
 public:
  DecodedText(ByteSource& encoded, std::string encoding, iconv_t converter)
      : encoded_(encoded), encoding_(std::move(encoding)), converter_(converter) {}
  ~DecodedText() override { iconv_close(converter_); }

  absl::StatusOr<absl::string_view> Read() override {
    while (true) {
      ASSIGN_OR_RETURN(const absl::string_view bytes, encoded_.Read());
      absl::StrAppend(&input_, bytes);
      output_.resize(kMostGrowth * (input_.size() + 1));
      char* in = input_.data();
      char* out = output_.data();
      size_t unread = input_.size();
      size_t room = output_.size();
      // iconv may hold a letter back in case an accent follows. A null input flushes it.
      const bool failed = iconv(converter_, input_.empty() ? nullptr : &in, &unread, &out, &room) ==
                          static_cast<size_t>(-1);
      const bool ends_within_character = failed && errno == EINVAL;
      line_ += std::count(output_.data(), out, '\n');
      if (failed && (bytes.empty() || !ends_within_character)) {
        return BadInput("line ", line_, ": the bytes do not decode as ", Quoted(encoding_),
                        "; name the file's own encoding with --encoding, or if it is UTF-8 with ",
                        "stray bytes, give --skip-bad-rows in its place");
      }
      input_.erase(0, input_.size() - unread);
      if (out != output_.data() || bytes.empty()) {
        return absl::string_view(output_.data(), out - output_.data());
      }
    }
  }

 private:
  static constexpr size_t kMostGrowth = 4;

  ByteSource& encoded_;
  std::string encoding_;
  iconv_t converter_;
  std::string input_;
  std::string output_;
  int64_t line_ = 1;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ByteSource>> DecodeText(ByteSource& encoded,
                                                       const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return BadInput("there is no encoding ", Quoted(encoding),
                    "; give a name that `iconv -l` lists, such as windows-1252 or utf-16");
  }
  return std::make_unique<DecodedText>(encoded, encoding, converter);
}

absl::Status NotUtf8() {
  return BadInput("the text is not UTF-8; name its encoding, as in --encoding windows-1252 or ",
                  "--encoding utf-16, or replace stray bytes with --skip-bad-rows");
}

}  // namespace maitre
