// Lists that are read a page at a time. A token holds the key of the last row given, so rows that
// come or go between pages never shift the others.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "base/status.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

class Page {
 public:
  // The size limit of a page with several items. It is half of what a gRPC client takes by default.
  static constexpr size_t kMostBytes = 2 << 20;

  // From a request's `page_size` and `page_token`. `list` names what is listed, so that another
  // list's token is refused.
  static absl::StatusOr<Page> Parse(absl::string_view list, int32_t size, absl::string_view token);

  // The key of the last row of the page before. Absent, which binds as NULL, on the first page.
  const std::optional<std::string>& after() const { return after_; }

  // The query's LIMIT: one more than the page holds, to learn whether another follows.
  int32_t limit() const { return size_ + 1; }

  // Cuts the query's rows down to the page, by their count and by the bytes of their text, and
  // gives the next page's token or "". One row always stays.
  std::string Trim(Rows& rows, int key_column) const;

  // The token of the page that follows the row with this key.
  std::string TokenAfter(const std::string& key) const;

 private:
  std::string prefix_;
  int32_t size_ = 0;
  std::optional<std::string> after_;
};

// Reads the rows of a page, and at least one more if another page follows. The table must have a
// rising `id`, and `select` is "SELECT id, ... FROM table".
absl::StatusOr<Rows> ReadNewestFirst(Database& database, absl::string_view select,
                                     const Page& page);

// Reads a page as ReadNewestFirst does, and converts its rows into the repeated field `items`.
template <typename Response, typename Item>
absl::StatusOr<Response> ListNewestFirst(
    Database& database, absl::string_view select, const Page& page,
    absl::StatusOr<Item> (*convert)(const Row&),
    google::protobuf::RepeatedPtrField<Item>* (Response::*items)()) {
  ASSIGN_OR_RETURN(Rows rows, ReadNewestFirst(database, select, page));
  Response response;
  response.set_next_page_token(page.Trim(rows, 0));
  for (const Row& row : rows) {
    ASSIGN_OR_RETURN(*(response.*items)()->Add(), convert(row));
  }
  return response;
}

}  // namespace maitre::storage
