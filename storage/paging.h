// Lists that are read a page at a time. A token holds the key of the last row given, so rows that
// come or go between pages never shift the others.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "storage/sql.h"

namespace maitre::storage {

class Page {
 public:
  // From a request's `page_size` and `page_token`. `list` names what is listed, so that another
  // list's token is refused.
  static absl::StatusOr<Page> Parse(absl::string_view list, int32_t size, absl::string_view token);

  // The key of the last row of the page before. Absent, which binds as NULL, on the first page.
  const std::optional<std::string>& after() const { return after_; }

  // The query's LIMIT: one more than the page holds, to learn whether another follows.
  int32_t limit() const { return size_ + 1; }

  // Cuts the query's rows down to the page, and gives the next page's token or "".
  std::string Trim(Rows& rows, int key_column) const;

 private:
  std::string prefix_;
  int32_t size_ = 0;
  std::optional<std::string> after_;
};

}  // namespace maitre::storage
