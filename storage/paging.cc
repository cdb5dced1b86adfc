#include "storage/paging.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"

namespace maitre::storage {
namespace {

constexpr int32_t kDefaultSize = 100;
constexpr int32_t kLargestSize = 1000;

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

std::string Page::Trim(Rows& rows, int key_column) const {
  if (std::ssize(rows) <= size_) return "";
  rows.erase(rows.begin() + size_, rows.end());
  return absl::WebSafeBase64Escape(prefix_ + rows.back().Text(key_column));
}

}  // namespace maitre::storage
