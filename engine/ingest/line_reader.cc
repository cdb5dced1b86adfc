#include "engine/ingest/line_reader.h"

#include <algorithm>

#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"

namespace maitre {

absl::StatusOr<bool> LineReader::Next(std::string& line) {
  line.clear();
  while (true) {
    if (unread_.empty()) {
      ASSIGN_OR_RETURN(unread_, source_.Read());
      if (unread_.empty() && line.empty()) return false;
      if (unread_.empty()) break;
    }
    const size_t size = std::min(unread_.find('\n'), unread_.size());
    if (line.size() + size > kMaxLineBytes) {
      return BadInput("line ", line_number_ + 1, ": longer than the limit of ", kMaxLineBytes >> 20,
                      " MB; put each record on a line of its own");
    }
    line.append(unread_.data(), size);
    unread_.remove_prefix(size);
    if (!unread_.empty()) {
      unread_.remove_prefix(1);
      break;
    }
  }
  ++line_number_;
  return true;
}

}  // namespace maitre
