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

  // The next bytes, valid until the next call. Empty at the end, and only from then on.
  virtual absl::StatusOr<absl::string_view> Read() = 0;
};

// Shows how a source begins without using that up.
class PeekingSource : public ByteSource {
 public:
  explicit PeekingSource(ByteSource& source) : source_(source) {}

  // At least the first `size` bytes, if there are so many. Only before the first Read.
  absl::StatusOr<absl::string_view> Peek(size_t size);

  // Leaves out the first `size` bytes, which Peek has shown.
  void Skip(size_t size);

  absl::StatusOr<absl::string_view> Read() override;

 private:
  ByteSource& source_;
  std::string head_;
  bool head_unread_ = false;
};

}  // namespace maitre
