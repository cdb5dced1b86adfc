#include "engine/ingest/files/byte_source.h"

#include <utility>

#include "base/status.h"

namespace maitre {

absl::StatusOr<absl::string_view> PeekingSource::Peek(size_t size) {
  while (head_.size() < size) {
    ASSIGN_OR_RETURN(const absl::string_view bytes, source_.Read());
    if (bytes.empty()) break;
    absl::StrAppend(&head_, bytes);
    head_unread_ = true;
  }
  return head_;
}

void PeekingSource::Skip(size_t size) {
  head_.erase(0, size);
  head_unread_ = !head_.empty();
}

absl::StatusOr<absl::string_view> PeekingSource::Read() {
  if (std::exchange(head_unread_, false)) return head_;
  return source_.Read();
}

}  // namespace maitre
