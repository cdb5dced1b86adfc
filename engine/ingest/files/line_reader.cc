#include "engine/ingest/files/line_reader.h"

#include <algorithm>

#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/sheet_text.h"
#include "engine/ingest/import_limits.h"

namespace maitre {

absl::StatusOr<bool> LineReader::Next(std::string& line) {
  line.clear();
  while (!line.ends_with('\n')) {
    if (unread_.empty()) {
      ASSIGN_OR_RETURN(unread_, source_.Read());
    }
    if (unread_.empty() || (line.ends_with('\r') && unread_.front() != '\n')) break;
    TakeInto(line);
    if (line.size() > kMaxRecordBytes) {
      return BadInput("line ", line_number_ + 1, ": longer than the limit of ",
                      kMaxRecordBytes >> 20, " MB; put each record on a line of its own");
    }
  }
  if (is_sheet_) RestoreLineBreaks(line);
  if (!line.empty()) ++line_number_;
  return !line.empty();
}

void LineReader::TakeInto(std::string& line) {
  // Two searches for one byte each are several times faster than one search for either.
  const size_t feed = std::min(unread_.find('\n', bytes_without_lf_), unread_.size());
  const size_t end = std::min(unread_.substr(0, feed).find('\r'), feed);
  const absl::string_view taken = unread_.substr(0, end + 1);
  line.append(taken.data(), taken.size());
  unread_.remove_prefix(taken.size());
  bytes_without_lf_ = feed - std::min(feed, taken.size());
}

}  // namespace maitre
