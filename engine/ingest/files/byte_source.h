#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace maitre {

// Bytes that are read once, from the front: an uploaded file, or what a container holds.
class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  // The next bytes, valid until the next call. They are empty only at the end of the source.
  virtual absl::StatusOr<absl::string_view> Read() = 0;

  // Whether the bytes are the CSV of a workbook's sheet, as sheet_text.h describes it.
  virtual bool is_sheet() const { return false; }
};

// Lets a caller look at the start of a source, which Read then still returns.
class PeekingSource : public ByteSource {
 public:
  explicit PeekingSource(ByteSource& source) : source_(source) {}

  // Returns at least the first `size` bytes, unless the source is shorter. Call it before any Read.
  absl::StatusOr<absl::string_view> Peek(size_t size);

  // Leaves out the first `size` bytes, which Peek has shown.
  void Skip(size_t size);

  absl::StatusOr<absl::string_view> Read() override;
  bool is_sheet() const override { return source_.is_sheet(); }

 private:
  ByteSource& source_;
  std::string head_;
  bool head_unread_ = false;
};

}  // namespace maitre
