#include "engine/ingest/row_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/hash/hash.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/business_row.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

using enum Field;

FieldSet ReviewFieldsIn(const Row& row) {
  return FieldSet(kAllFields)
      .set(v1::Review::kUserIdFieldNumber, row.Has(kUserId))
      .set(v1::Review::kStarsFieldNumber, row.HasAny({kStars, kLiked}))
      .set(v1::Review::kTextFieldNumber, row.Has(kText))
      .set(v1::Review::kDateFieldNumber, row.Has(kDate));
}

absl::StatusOr<std::optional<float>> StarsIn(const Row& row, const Intake& intake) {
  ASSIGN_OR_RETURN(const std::optional<double> rating, row.Number(kStars));
  if (rating) {
    ASSIGN_OR_RETURN(const float stars, intake.ToStars(static_cast<float>(*rating)));
    return stars;
  }
  ASSIGN_OR_RETURN(const std::optional<bool> liked, row.Flag(kLiked));
  if (!liked) return std::nullopt;
  return *liked ? 5.0F : 1.0F;
}

}  // namespace

absl::Status RowReader::Add(const Row& row, int64_t line) {
  const absl::StatusOr<RecordKind> kind = KindOf(row);
  if (!kind.ok()) return At(absl::StrCat("line ", line), kind.status());
  RETURN_IF_ERROR(Judge(AddRecord(row, *kind, line), line));
  for (; dates_.settled() && !waiting_.empty(); waiting_.pop_front()) {
    RETURN_IF_ERROR(Judge(Release(waiting_.front()), waiting_.front().line));
  }
  return !waiting_.empty() && waiting_bytes_ > kMaxWaitingBytes ? Unsettled() : absl::OkStatus();
}

absl::Status RowReader::Finish() {
  if (!waiting_.empty()) return Unsettled();
  if (empty_) report_.PassOver(file_, "empty");
  for (const auto& [kind, count] : passed_over_) report_.PassOver(file_, kind, count);
  return absl::OkStatus();
}

absl::Status RowReader::Judge(const absl::Status& outcome, int64_t line) {
  empty_ = false;
  return outcome.ok() ? outcome : report_.Judge(file_, absl::StrCat("line ", line), outcome);
}

absl::Status RowReader::AddRecord(const Row& row, RecordKind kind, int64_t line) {
  if (!kind.other.empty()) {
    ++passed_over_[kind.other];
    return absl::OkStatus();
  }
  if (kind.business) {
    RETURN_IF_ERROR(AddBusiness(row, kind.review));
    // A join leaves the review's cells empty for a business that has none.
    const auto is_empty = [&](Field field) { return row.Word(field).value_or("?").empty(); };
    if (!kind.review ||
        std::ranges::all_of(std::array{kReviewId, kText, kStars, kLiked}, is_empty)) {
      return absl::OkStatus();
    }
  }
  if (kind.review) return AddReview(row, line);
  return BadInput(
      "the record is neither a business (business_id, with name, categories or hours) nor a review "
      "(business_id, with text or stars); map its fields to these, as in --column stars=rating");
}

absl::Status RowReader::AddBusiness(const Row& row, bool joined) {
  ASSIGN_OR_RETURN(BusinessPart part, ReadBusinessRow(row, json_));
  if (HasInferredHours(row)) ++passed_over_["inferred hours"];
  if (!joined) return intake_.Add(std::move(part));

  const std::string id = part.business.business_id();
  const size_t hash = absl::Hash<std::string>()(part.business.SerializeAsString());
  if (const auto earlier = joined_.find(id); earlier != joined_.end()) {
    if (earlier->second == hash) return absl::OkStatus();
    return BadInput("the business ", Quoted(id),
                    " differs from what an earlier review says of it; ",
                    "if a column such as name or city is the reviewer's, rename that column");
  }
  RETURN_IF_ERROR(intake_.Add(std::move(part)));
  joined_.emplace(id, hash);
  return absl::OkStatus();
}

absl::Status RowReader::AddReview(const Row& row, int64_t line) {
  Review review;
  ASSIGN_OR_RETURN(review.key, row.Word(kReviewId));
  ASSIGN_OR_RETURN(review.business_id, row.Word(kBusinessId));
  ASSIGN_OR_RETURN(review.user_id, row.Word(kUserId));
  ASSIGN_OR_RETURN(review.text, row.Text(kText));
  ASSIGN_OR_RETURN(review.stars, StarsIn(row, intake_));
  ASSIGN_OR_RETURN(const absl::string_view date, row.Word(kDate));
  if (!date.empty()) {
    ASSIGN_OR_RETURN(review.unix_seconds, dates_.Parse(date));
  }
  if (waiting_.empty() && (date.empty() || review.unix_seconds)) {
    return intake_.Add(review, ReviewFieldsIn(row), keys_);
  }
  waiting_.push_back({std::string(review.key), std::string(review.business_id),
                      std::string(review.user_id), std::string(review.text), std::string(date),
                      review.stars, ReviewFieldsIn(row), line});
  waiting_bytes_ += sizeof(Waiting) + review.key.size() + review.business_id.size() +
                    review.user_id.size() + review.text.size() + date.size();
  return absl::OkStatus();
}

absl::Status RowReader::Release(const Waiting& waiting) {
  Review review{waiting.key, waiting.business_id, waiting.user_id, waiting.text, waiting.stars};
  if (!waiting.date.empty()) {
    ASSIGN_OR_RETURN(review.unix_seconds, dates_.Parse(waiting.date));
  }
  return intake_.Add(review, waiting.given, keys_);
}

absl::Status RowReader::Unsettled() const {
  return BadInput("line ", waiting_.front().line, ": the date ", Quoted(waiting_.front().date),
                  " can be read with its parts in more than one order, and no date near it ",
                  "settles which; give --date-order month-first or --date-order day-first");
}

}  // namespace maitre
