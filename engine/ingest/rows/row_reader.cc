#include "engine/ingest/rows/row_reader.h"

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "absl/hash/hash.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/rows/business_row.h"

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

absl::StatusOr<absl::string_view> KindWordIn(const Row& row) {
  ASSIGN_OR_RETURN(const absl::string_view word, row.Word(kEventKind));
  // Metarank writes {"event": "interaction", "type": "click"}.
  if (row.Has(kEventType) && (!row.Has(kEventKind) || word == "interaction"))
    return row.Word(kEventType);
  return word;
}

}  // namespace

absl::Status RowReader::Add(const Row& row, int64_t line) {
  const absl::StatusOr<RecordKind> kind = KindOf(row);
  if (!kind.ok()) return At(absl::StrCat("line ", line), kind.status());
  RETURN_IF_ERROR(RecordOutcome(AddRecord(row, *kind, line), line));
  for (; dates_.settled() && !waiting_.empty(); waiting_.pop_front()) {
    RETURN_IF_ERROR(RecordOutcome(Release(waiting_.front()), waiting_.front().line));
  }
  return !waiting_.empty() && waiting_bytes_ > kMaxWaitingBytes ? AmbiguousDateError()
                                                                : absl::OkStatus();
}

absl::Status RowReader::Finish() {
  if (!waiting_.empty()) return AmbiguousDateError();
  if (empty_) report_.PassOver(file_, "empty");
  for (const auto& [kind, count] : passed_over_) report_.PassOver(file_, kind, count);
  return absl::OkStatus();
}

absl::Status RowReader::RecordOutcome(const absl::Status& outcome, int64_t line) {
  empty_ = false;
  return outcome.ok() ? outcome
                      : report_.RecordOutcome(file_, absl::StrCat("line ", line), outcome);
}

absl::Status RowReader::AddRecord(const Row& row, RecordKind kind, int64_t line) {
  if (!kind.other.empty()) {
    ++passed_over_[kind.other];
    return absl::OkStatus();
  }
  if (kind.event) return AddEvent(row, line);
  if (kind.business) {
    RETURN_IF_ERROR(AddBusiness(row, kind.review));
    // A join leaves the review's cells empty for a business that has none.
    const auto is_empty = [&](Field field) { return row.Word(field).value_or("?").empty(); };
    if (!kind.review ||
        std::ranges::all_of(std::array{kReviewId, kText, kStars, kLiked}, is_empty)) {
      return absl::OkStatus();
    }
  }
  if (kind.review && !row.HasAny({kReviewId, kText, kStars, kLiked})) {
    return BadInput("a review needs text, stars or both, and an event needs a kind; if they have ",
                    "other names, give those as --column stars=NAME or --column kind=NAME; if all ",
                    "are events of one kind, give it as in --event-kind booking");
  }
  if (kind.review) return AddReview(row, line);
  return BadInput(
      "the record is neither a business (business_id, with name, categories or hours) nor a review "
      "(business_id, with text or stars) nor an event (business_id, user_id and kind); map its "
      "fields to these, as in --column stars=rating, or give all its events one kind, as in "
      "--event-kind booking");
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
  return AddDated(review, date, ReviewFieldsIn(row), line);
}

absl::Status RowReader::AddEvent(const Row& row, int64_t line) {
  Event event;
  ASSIGN_OR_RETURN(const absl::string_view word, KindWordIn(row));
  ASSIGN_OR_RETURN(event.kind, kinds_.Find(word));
  if (event.kind == v1::Event::KIND_UNSPECIFIED) {
    ++passed_over_["ignored event"];
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(event.key, row.Word(kEventId));
  ASSIGN_OR_RETURN(event.business_id, row.Word(kBusinessId));
  ASSIGN_OR_RETURN(event.user_id, row.Word(kEventUserId));
  if (event.user_id.empty()) {
    ASSIGN_OR_RETURN(event.user_id, row.Word(kAnonymousId));
  }
  ASSIGN_OR_RETURN(const absl::string_view time, row.Word(kEventTime));
  const FieldSet given = FieldSet(kAllFields).set(v1::Event::kTimeFieldNumber, row.Has(kEventTime));
  return AddDated(event, time, given, line);
}

template <typename Record>
absl::Status RowReader::AddDated(Record record, absl::string_view date, FieldSet given,
                                 int64_t line) {
  if (!date.empty()) {
    ASSIGN_OR_RETURN(record.unix_seconds, dates_.Parse(date));
  }
  if (waiting_.empty() && (date.empty() || record.unix_seconds)) {
    return intake_.Add(record, given, keys_);
  }
  Waiting& waiting = waiting_.emplace_back(Waiting{.key = std::string(record.key),
                                                   .business_id = std::string(record.business_id),
                                                   .user_id = std::string(record.user_id),
                                                   .date = std::string(date),
                                                   .given = given,
                                                   .line = line});
  if constexpr (std::is_same_v<Record, Event>) {
    waiting.kind = record.kind;
  } else {
    waiting.text = std::string(record.text);
    waiting.stars = record.stars;
  }
  waiting_bytes_ += sizeof(Waiting) + waiting.key.size() + waiting.business_id.size() +
                    waiting.user_id.size() + waiting.text.size() + date.size();
  return absl::OkStatus();
}

absl::Status RowReader::Release(const Waiting& waiting) {
  std::optional<int64_t> seconds;
  if (!waiting.date.empty()) {
    ASSIGN_OR_RETURN(seconds, dates_.Parse(waiting.date));
  }
  if (waiting.kind != v1::Event::KIND_UNSPECIFIED) {
    const Event event{waiting.key, waiting.business_id, waiting.user_id, waiting.kind, seconds};
    return intake_.Add(event, waiting.given, keys_);
  }
  const Review review{waiting.key,  waiting.business_id, waiting.user_id,
                      waiting.text, waiting.stars,       seconds};
  return intake_.Add(review, waiting.given, keys_);
}

absl::Status RowReader::AmbiguousDateError() const {
  return BadInput("line ", waiting_.front().line, ": the date ", Quoted(waiting_.front().date),
                  " can be read with its parts in more than one order, and no date near it ",
                  "settles which; give --date-order month-first or --date-order day-first");
}

}  // namespace maitre
