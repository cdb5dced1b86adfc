#include "storage/datasets/browse.h"

#include <utf8proc.h>

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/record_tables.h"
#include "storage/postgres/binary_copy.h"

namespace maitre::storage {
namespace {

constexpr size_t kLongestQuery = 200;
constexpr int kMostIds = 1000;

// Reviews have no index by user, so users are counted by a scan, which this bounds.
constexpr int kMostCountedReviews = 500'000;

absl::Status Check(const v1::ListBusinessesRequest& request) {
  if (request.query().size() > kLongestQuery || request.business_ids_size() > kMostIds) {
    return absl::InvalidArgumentError(absl::StrCat("a search takes a query of at most ",
                                                   kLongestQuery, " bytes, and at most ", kMostIds,
                                                   " ids"));
  }
  const auto has_nul = [](const std::string& text) { return absl::StrContains(text, '\0'); };
  if (has_nul(request.query()) || std::ranges::any_of(request.business_ids(), has_nul))
    return absl::InvalidArgumentError("a query or an id cannot hold the character NUL");
  return absl::OkStatus();
}

std::string Utf8(utf8proc_int32_t code) {
  utf8proc_uint8_t bytes[4];
  return {bytes, bytes + utf8proc_encode_char(code, bytes)};
}

// A regular expression that matches a word in any case. The only collation that every database has,
// "C", folds only ASCII, so each other letter is listed in both cases.
std::string InAnyCase(absl::string_view word) {
  std::string pattern;
  while (!word.empty()) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(word.data()), word.size(), &code);
    if (size > 1) {
      absl::StrAppend(&pattern, "(?:", Utf8(code), "|", Utf8(utf8proc_tolower(code)), "|",
                      Utf8(utf8proc_toupper(code)), ")");
    } else {
      absl::StrAppend(&pattern, absl::ascii_ispunct(word[0]) ? "\\" : "", word.substr(0, 1));
    }
    word.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
  }
  return pattern;
}

// Returns a row for each match, with its id and its sort key for paging.
absl::StatusOr<Rows> Match(Transaction& transaction, DatasetRevision at,
                           const v1::ListBusinessesRequest& request, const Page& page) {
  std::vector<std::string> patterns;
  for (const absl::string_view word : absl::StrSplit(request.query(), ' ', absl::SkipEmpty()))
    patterns.push_back(InAnyCase(word));
  const std::string sql = absl::Substitute(
      R"(
      SELECT business_id, place FROM $0 AS live,
        LATERAL (SELECT left(name, 200) || chr(1) || business_id AS place) AS sorted
      WHERE ($$1::text IS NULL OR place > $$1) AND $1 AND $2
        AND (cardinality($$2::text[]) = 0 OR business_id = ANY($$2))
        AND (cardinality($$4::text[]) = 0 OR business_id = $$3
          OR concat_ws(' ', name, address, city) COLLATE "C" ~* ALL ($$4))
      ORDER BY place LIMIT $$5)",
      kBusinessTable.AllRowsAt(at),
      request.restaurants_only() ? "coalesce(is_restaurant, restaurant_by_categories)" : "true",
      request.without_hours() ? "cardinality(hours) = 0 AND NOT never_open" : "true");
  return transaction.Query(
      sql, page.after(), std::vector(request.business_ids().begin(), request.business_ids().end()),
      request.query(), patterns, page.limit());
}

}  // namespace

absl::StatusOr<v1::ListBusinessesResponse> ListBusinesses(
    Database& database, const v1::ListBusinessesRequest& request) {
  RETURN_IF_ERROR(Check(request));
  ASSIGN_OR_RETURN(const Page page,
                   Page::Parse("businesses", request.page_size(), request.page_token()));
  ASSIGN_OR_RETURN(const StoredDataset dataset, GetDataset(database, request.dataset()));
  const DatasetRevision at = dataset.newest();
  ASSIGN_OR_RETURN(Transaction transaction, BeginLoad(database, at));
  RETURN_IF_ERROR(transaction.Run("SET LOCAL jit = off"));
  ASSIGN_OR_RETURN(Rows rows, Match(transaction, at, request, page));
  v1::ListBusinessesResponse listed;
  listed.set_next_page_token(page.Trim(rows, 1));

  std::vector<std::string> ids;
  for (const Row& row : rows) ids.push_back(row.Text(0));
  ASSIGN_OR_RETURN(const std::string listed_ids, PassToCopy(transaction, ids));
  const std::string found =
      absl::Substitute(R"(
      SELECT $0, (SELECT count(*) FROM $2 AS reviews WHERE reviews.business_id = found.business_id)
      FROM unnest($3) WITH ORDINALITY AS found (business_id, n)
      JOIN $1 AS businesses USING (business_id) ORDER BY n)",
                       absl::StrJoin(kBusinessTable.columns, ", "), kBusinessTable.RowsAt(at),
                       kReviewTable.RowsAt(at), listed_ids);
  size_t bytes = 0;
  RETURN_IF_ERROR(CopyOut(transaction, found, [&](CopyReader& row) {
    v1::FoundBusiness each;
    *each.mutable_business() = ReadBusiness(row);
    each.set_review_count(static_cast<int32_t>(row.Int64()));
    bytes += each.ByteSizeLong();
    if (listed.businesses().empty() || bytes <= Page::kMostBytes)
      *listed.add_businesses() = std::move(each);
  }));
  if (bytes > Page::kMostBytes && listed.businesses_size() < std::ssize(rows))
    listed.set_next_page_token(page.TokenAfter(rows[listed.businesses_size() - 1].Text(1)));
  return listed;
}

absl::StatusOr<v1::ListUsersResponse> ListUsers(Database& database,
                                                const v1::ListUsersRequest& request) {
  ASSIGN_OR_RETURN(const Page page,
                   Page::Parse("users", request.page_size(), request.page_token()));
  ASSIGN_OR_RETURN(const StoredDataset dataset, GetDataset(database, request.dataset()));
  ASSIGN_OR_RETURN(Transaction transaction, BeginLoad(database, dataset.newest()));
  // Every page must count the same reviews, so the scan runs alone and from the table's start.
  RETURN_IF_ERROR(transaction.Run(R"(
      SET LOCAL jit = off; SET LOCAL synchronize_seqscans = off; SET LOCAL work_mem = '64MB';
      SET LOCAL max_parallel_workers_per_gather = 0)"));
  constexpr absl::string_view kCount = R"(
      SELECT * FROM (
        SELECT user_id, $2, lpad(($1 - count(*))::text, 9, '0') || user_id AS place
        FROM (SELECT user_id FROM $0 AS live LIMIT $1) AS counted
        WHERE user_id <> '' GROUP BY user_id) AS users
      WHERE place > $$1 ORDER BY place LIMIT $$2)";
  const bool by_events = dataset.description.review_count() == 0;
  const std::string sql =
      absl::Substitute(kCount, (by_events ? kEventTable : kReviewTable).AllRowsAt(dataset.newest()),
                       kMostCountedReviews, by_events ? "0" : "count(*)");
  ASSIGN_OR_RETURN(Rows rows, transaction.Query(sql, page.after().value_or(""), page.limit()));
  v1::ListUsersResponse listed;
  listed.set_next_page_token(page.Trim(rows, 2));
  for (const Row& row : rows) {
    v1::User& user = *listed.add_users();
    user.set_user_id(row.Text(0));
    user.set_review_count(row.Int32(1));
  }
  return listed;
}

}  // namespace maitre::storage
