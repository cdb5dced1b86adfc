#include "storage/writes/tombstones.h"

#include "absl/strings/substitute.h"

namespace maitre::storage {
namespace {

std::string IdTombstone(absl::string_view alias) {
  return Sha256Sql(absl::StrCat("'id ' || ", alias, ".key"));
}

std::string TextTombstone(absl::string_view alias) {
  return Sha256Sql(absl::Substitute(
      "CASE WHEN octet_length($0.text) >= $1 THEN 'text ' || $0.business_id || ' ' || $0.text END",
      alias, kShortestIdentifyingText));
}

// A text that is too short to identify a review does so together with its author.
std::string AnyTextTombstone(absl::string_view alias) {
  const std::string with_author = Sha256Sql(absl::Substitute(
      "'words ' || $0.business_id || ' ' || $0.user_id || ' ' || nullif($0.text, '')", alias));
  return absl::Substitute("coalesce($0, $1)", TextTombstone(alias), with_author);
}

std::string HasTombstone(absl::string_view digest, int64_t dataset_id) {
  return absl::Substitute(
      "EXISTS (SELECT FROM erased_reviews WHERE dataset_id = $0 AND sha256 = $1)", dataset_id,
      digest);
}

}  // namespace

std::string Sha256Sql(absl::string_view text) {
  return absl::Substitute("encode(sha256(convert_to($0, 'UTF8')), 'hex')", text);
}

std::string ReviewTombstonesSql(absl::string_view alias) {
  return absl::Substitute("ARRAY[$0, $1]", IdTombstone(alias), TextTombstone(alias));
}

std::string IsErasedSql(const RecordTable& table, absl::string_view alias, int64_t dataset_id) {
  if (&table == &kBusinessTable) return "false";
  const std::string by_user = absl::Substitute(
      "EXISTS (SELECT FROM erased_users WHERE dataset_id = $0 AND user_sha256 = $1)", dataset_id,
      Sha256Sql(absl::StrCat(alias, ".user_id")));
  if (&table == &kEventTable) return by_user;
  return absl::Substitute("CASE WHEN $0.user_id <> '' THEN $1 OR ($2 AND $3) ELSE $2 OR $3 END",
                          alias, by_user, HasTombstone(IdTombstone(alias), dataset_id),
                          HasTombstone(TextTombstone(alias), dataset_id));
}

std::string TakedownTombstonesSql(absl::string_view alias) {
  return absl::Substitute("ARRAY[$0, $1]", IdTombstone(alias), AnyTextTombstone(alias));
}

std::string IsTakenDownSql(const RecordTable& table, absl::string_view alias, int64_t dataset_id) {
  if (&table != &kReviewTable) return "false";
  const std::string exists =
      absl::StrCat("EXISTS (SELECT FROM taken_down_reviews WHERE dataset_id = ", dataset_id);
  // The CASE spares the digests of most rows.
  return absl::Substitute(R"(
      CASE WHEN NOT $0) THEN false
           WHEN $0 AND sha256 = $2) THEN true
           WHEN $0 AND business_id = $1.business_id) THEN $0 AND sha256 = $3)
           ELSE false END)",
                          exists, alias, IdTombstone(alias), AnyTextTombstone(alias));
}

}  // namespace maitre::storage
