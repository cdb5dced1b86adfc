#include "storage/paging.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"

namespace maitre::storage {
namespace {

constexpr int32_t kDefaultSize = 100;
constexpr int32_t kLargestSize = 1000;
// Rows are read in batches, so that few are read in vain when large ones fill a page early.
constexpr int32_t kBatchRows = kDefaultSize + 1;

}  // namespace

absl::StatusOr<Page> Page::Parse(absl::string_view list, int32_t size, absl::string_view token) {
  if (size < 0) return absl::InvalidArgumentError("page_size must not be negative");
  Page page;
  page.prefix_ = absl::StrCat(list, "/");
  page.size_ = size == 0 ? kDefaultSize : std::min(size, kLargestSize);
  if (token.empty()) return page;

  std::string decoded;
  if (!absl::WebSafeBase64Unescape(token, &decoded) || !absl::StartsWith(decoded, page.prefix_)) {
    return absl::InvalidArgumentError(
        absl::StrCat("page_token must be the next_page_token of a list of ", list));
  }
  page.after_ = decoded.substr(page.prefix_.size());
  return page;
}

// A row's text has its messages in JSON, so its size is an upper bound on the size of the item.
std::string Page::Trim(Rows& rows, int key_column) const {
  int32_t kept = 0;
  for (size_t bytes = 0; kept < size_ && kept < std::ssize(rows); ++kept) {
    bytes += rows[kept].bytes();
    if (kept > 0 && bytes > kMostBytes) break;
  }
  if (kept == std::ssize(rows)) return "";
  rows.erase(rows.begin() + kept, rows.end());
  return TokenAfter(rows.back().Text(key_column));
}

std::string Page::TokenAfter(const std::string& key) const {
  return absl::WebSafeBase64Escape(prefix_ + key);
}

absl::StatusOr<Rows> ReadNewestFirst(Database& database, absl::string_view select,
                                     const Page& page) {
  const std::string sql =
      absl::StrCat(select, " WHERE $1::bigint IS NULL OR id < $1 ORDER BY id DESC LIMIT $2");
  Rows rows;
  for (size_t bytes = 0; std::ssize(rows) < page.limit() && bytes <= Page::kMostBytes;) {
    const int32_t wanted = std::min<int32_t>(kBatchRows, page.limit() - rows.size());
    const std::optional<std::string> after = rows.empty() ? page.after() : rows.back().Text(0);
    ASSIGN_OR_RETURN(Rows batch, database.Read(sql, after, wanted));
    for (Row& row : batch) bytes += rows.emplace_back(std::move(row)).bytes();
    if (std::ssize(batch) < wanted) break;
  }
  return rows;
}

}  // namespace maitre::storage
