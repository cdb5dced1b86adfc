#include "engine/ingest/rows/row_reader.h"

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/rows/business_row.h"
#include "engine/records/checks.h"

namespace maitre {
namespace {

using enum Field;

absl::StatusOr<std::optional<double>> RatingIn(const Row& row) {
  absl::StatusOr<std::optional<double>> number = row.Number(kStars);
  if (number.ok()) return number;
  // Google's Business Profile writes them as words.
  constexpr absl::string_view kWords[] = {
      "starratingunspecified", "one", "two", "three", "four", "five"};
  const auto* word = std::ranges::find(kWords, FoldName(row[kStars].text));
  if (word == std::end(kWords)) return number;
  return word == kWords ? std::nullopt : std::optional<double>(word - kWords);
}

absl::StatusOr<absl::string_view> KindWordIn(const Row& row) {
  ASSIGN_OR_RETURN(const absl::string_view word, row.Word(kEventKind));
  // Metarank writes {"event": "interaction", "type": "click"}.
  if (row.Has(kEventType) && (!row.Has(kEventKind) || word == "interaction"))
    return row.Word(kEventType);
  return word;
}

// The fields that a source gives where it has them. It leaves out the key of one that it lacks.
FieldSet FieldsOfSource(const Layout& layout) {
  if (layout.is_usual()) return {};
  const v1::Layout::BusinessPaths& paths = layout.spec.business();
  return (paths.hours().empty() ? FieldSet() : kHoursFields) |
         FieldSet()
             .set(v1::Business::kPhoneFieldNumber, !paths.phone().empty())
             .set(v1::Business::kAddressFieldNumber, !paths.address().empty())
             .set(v1::Business::kClosedForGoodFieldNumber,
                  !paths.status().empty() || !paths.closed_for_good().empty());
}

}  // namespace

absl::StatusOr<bool> RowReader::Add(const Row& row, absl::Span<const Node* const> record,
                                    const Position& position, std::vector<std::string>& unread) {
  const absl::Status added = AddRecord(row, record, position, unread);
  RETURN_IF_ERROR(RecordOutcome(added, position));
  for (; dates_.settled() && !waiting_.empty(); waiting_.pop_front()) {
    RETURN_IF_ERROR(RecordOutcome(Release(waiting_.front()), waiting_.front().position));
  }
  if (!waiting_.empty() && waiting_bytes_ > kMaxWaitingBytes) return AmbiguousDateError();
  return added.ok();
}

void RowReader::PassOver(const std::string& kind) {
  empty_ = false;
  ++passed_over_[kind];
}

absl::Status RowReader::Finish() {
  if (!waiting_.empty()) return AmbiguousDateError();
  if (ratings_.AreAverages()) {
    return BadInput(
        "all reviews of a restaurant have the same stars, with a fraction, so those seem ",
        "to be its average; name the column of each review's own with --column ",
        "stars=NAME, or rename the average if there is none");
  }
  if (empty_) report_.PassOver(file_, "empty");
  for (const auto& [kind, count] : passed_over_) report_.PassOver(file_, kind, count);
  if (relative_dates_ > 0) {
    report_.Warn(absl::StrCat(file_, ": reviews with a date such as \"a month ago\" are stored ",
                              "with none, as nothing says when that was (", relative_dates_, ")"));
  }
  return absl::OkStatus();
}

absl::Status RowReader::RecordOutcome(const absl::Status& outcome, const Position& position) {
  empty_ = false;
  return outcome.ok() ? outcome : report_.RecordOutcome(file_, position.ToString(), outcome);
}

absl::Status RowReader::FieldOutcome(const absl::Status& outcome, const Position& position) {
  return outcome.ok() ? outcome : report_.FieldOutcome(file_, position.ToString(), outcome);
}

absl::Status RowReader::AddRecord(const Row& row, absl::Span<const Node* const> record,
                                  const Position& position, std::vector<std::string>& unread) {
  const RecordKind kind = row.mapping().kind;
  if (kind.event) return AddEvent(row, position);
  if (kind.business) {
    const auto excuse = [&](const absl::Status& outcome) {
      return FieldOutcome(outcome, position);
    };
    ASSIGN_OR_RETURN(BusinessPart part, ReadBusinessRow(row, record, excuse, unread));
    const absl::Status fault = std::exchange(part.hours.fault, {});
    RETURN_IF_ERROR(AddBusiness(row, std::move(part)));
    if (!fault.ok()) report_.ListBadField(file_, position.ToString(), fault);
    if (!kind.review) return absl::OkStatus();
  }
  if (!kind.review) {
    return BadInput(
        "the record is neither a business (business_id, with name, categories or hours) nor a "
        "review (business_id, with text or stars) nor an event (business_id, user_id and kind); "
        "map its fields to these, as in --column stars=mark, or give all its events one kind, as "
        "in --event-kind booking");
  }
  // A join leaves the review's cells empty for a business that has none.
  const auto is_empty = [&](Field field) { return row.Word(field).value_or("?").empty(); };
  const bool says_nothing = std::ranges::all_of(std::array{kText, kStars, kLiked}, is_empty);
  if (says_nothing && kind.business && is_empty(kReviewId)) return absl::OkStatus();
  if (says_nothing && !row.mapping().layout->is_usual()) {
    PassOver("blank review");
    return absl::OkStatus();
  }
  if (!row.HasAny({kReviewId, kText, kStars, kLiked})) {
    return BadInput("a review needs text, stars or both, and an event needs a kind; if they have ",
                    "other names, give those as --column stars=NAME or --column kind=NAME; if all ",
                    "are events of one kind, give it as in --event-kind booking");
  }
  return AddReview(row, position);
}

absl::Status RowReader::AddBusiness(const Row& row, BusinessPart part) {
  if (HasInferredHours(row)) PassOver("inferred hours");
  if (!row.Has(kUnknownDays)) part.hours.file = file_number_;
  const Mapping& mapping = row.mapping();
  const bool name_is_sure = mapping.kind.review
                                ? mapping.chosen.Has(kName) || FoldName(row[kName].name) != "name"
                                : mapping.sure.Has(kBusinessId) && !part.hours.by_shift;
  part.doubtful_name = mapping.layout->is_usual() && !name_is_sure;
  const bool only_mentioned = mapping.kind.review
                                  ? mapping.kind.name_only || !mapping.layout->is_usual()
                                  : !row.Has(kName) && row.fields().HasHours();
  part.is_entry = !only_mentioned;
  if (part.is_entry || !mapping.kind.review) {
    intake_.ExpectFields(part.given | FieldsOfSource(*mapping.layout));
  }
  if (!mapping.kind.review) return intake_.Add(std::move(part));

  const std::string id = part.business.business_id();
  const size_t hash = absl::HashOf(part.business.SerializeAsString(), part.attributes.bytes());
  if (const auto earlier = joined_.find(id); earlier != joined_.end()) {
    if (earlier->second == hash) return absl::OkStatus();
    // A source's layout knows whose name is whose, and its rows may be from different days.
    if (row.mapping().layout->is_usual() && !row.mapping().kind.name_only) {
      return BadInput(
          "the business ", Quoted(id), " differs from what an earlier review says of ",
          "it; if a column such as name or city is the reviewer's, rename that column, ",
          "or give the business's own as in --column name=title");
    }
  }
  RETURN_IF_ERROR(intake_.Add(std::move(part)));
  joined_[id] = hash;
  return absl::OkStatus();
}

absl::StatusOr<std::optional<float>> RowReader::StarsIn(const Row& row,
                                                        absl::string_view business_id) {
  ASSIGN_OR_RETURN(const std::optional<double> rating, RatingIn(row));
  if (rating) {
    ASSIGN_OR_RETURN(const float stars, intake_.ToStars(static_cast<float>(*rating)));
    if (!row.mapping().chosen.Has(kStars))
      ratings_.Add(business_id, *rating, row.mapping().kind.business);
    return stars;
  }
  ASSIGN_OR_RETURN(const std::optional<bool> liked, row.Flag(kLiked));
  if (!liked) return std::nullopt;
  return *liked ? 5.0F : 1.0F;
}

absl::StatusOr<absl::string_view> RowReader::ReadDate(const Row& row, Field field,
                                                      std::optional<int64_t>& seconds) {
  ASSIGN_OR_RETURN(const absl::string_view text, row.Word(field));
  if (text.empty()) return text;
  absl::StatusOr<std::optional<int64_t>> parsed = dates_.Parse(text);
  if (!parsed.ok() && field == kDate) {
    const std::optional<int64_t> age = ParseAge(text);
    // Only sources of such dates say when they were collected. Theirs may be in any language.
    if (!age && !row.Has(kCollected)) return parsed.status();
    const std::optional<int64_t> collected =
        dates_.Parse(row.Word(kCollected).value_or("")).value_or(std::nullopt);
    if (!age || !collected) {
      ++relative_dates_;
      return absl::string_view();
    }
    parsed = *collected - *age;
  }
  RETURN_IF_ERROR(parsed.status());
  if (!*parsed) return text;
  RETURN_IF_ERROR(CheckDate(NameOf(field), **parsed));
  seconds = *parsed;
  return absl::string_view();
}

absl::Status RowReader::AddReview(const Row& row, const Position& position) {
  Review review;
  ASSIGN_OR_RETURN(review.key, row.Word(kReviewId));
  ASSIGN_OR_RETURN(review.business_id, row.Word(kBusinessId));
  ASSIGN_OR_RETURN(review.user_id, row.Word(kUserId));
  ASSIGN_OR_RETURN(review.text, row.Text(kText));
  // Scrapers pass on the line breaks of a web page.
  std::string text;
  if (!row.mapping().layout->is_usual() && absl::StrContains(review.text, "<br")) {
    review.text = text =
        absl::StrReplaceAll(review.text, {{"<br>", "\n"}, {"<br/>", "\n"}, {"<br />", "\n"}});
  }
  const absl::StatusOr<std::optional<float>> stars = StarsIn(row, review.business_id);
  if (review.text.empty()) RETURN_IF_ERROR(stars.status());
  RETURN_IF_ERROR(FieldOutcome(stars.status(), position));
  review.stars = stars.value_or(std::nullopt);
  const absl::StatusOr<absl::string_view> waiting_date = ReadDate(row, kDate, review.unix_seconds);
  RETURN_IF_ERROR(FieldOutcome(waiting_date.status(), position));
  const FieldSet given =
      FieldSet(kAllFields)
          .set(v1::Review::kUserIdFieldNumber, row.Has(kUserId))
          .set(v1::Review::kStarsFieldNumber, row.HasAny({kStars, kLiked}) && stars.ok())
          .set(v1::Review::kTextFieldNumber, row.Has(kText))
          .set(v1::Review::kDateFieldNumber, row.Has(kDate) && waiting_date.ok());
  return AddOrWait(review, waiting_date.value_or(""), given, position);
}

absl::Status RowReader::AddEvent(const Row& row, const Position& position) {
  Event event;
  ASSIGN_OR_RETURN(const absl::string_view word, KindWordIn(row));
  ASSIGN_OR_RETURN(event.kind, kinds_.Find(word));
  if (event.kind == v1::Event::KIND_UNSPECIFIED) {
    PassOver("ignored event");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(event.key, row.Word(kEventId));
  ASSIGN_OR_RETURN(event.business_id, row.Word(kBusinessId));
  ASSIGN_OR_RETURN(event.user_id, row.Word(kUserId));
  if (event.user_id.empty()) {
    ASSIGN_OR_RETURN(event.user_id, row.Word(kAnonymousId));
  }
  const absl::StatusOr<absl::string_view> waiting_time =
      ReadDate(row, kEventTime, event.unix_seconds);
  RETURN_IF_ERROR(FieldOutcome(waiting_time.status(), position));
  const FieldSet given =
      FieldSet(kAllFields)
          .set(v1::Event::kTimeFieldNumber, row.Has(kEventTime) && waiting_time.ok());
  return AddOrWait(event, waiting_time.value_or(""), given, position);
}

template <typename Record>
absl::Status RowReader::AddOrWait(const Record& record, absl::string_view waiting_date,
                                  FieldSet given, const Position& position) {
  if (waiting_.empty() && waiting_date.empty()) return intake_.Add(record, given, keys_);
  Waiting& waiting = waiting_.emplace_back(Waiting{.key = std::string(record.key),
                                                   .business_id = std::string(record.business_id),
                                                   .user_id = std::string(record.user_id),
                                                   .date = std::string(waiting_date),
                                                   .unix_seconds = record.unix_seconds,
                                                   .given = given,
                                                   .position = position});
  if constexpr (std::is_same_v<Record, Event>) {
    waiting.kind = record.kind;
  } else {
    waiting.text = std::string(record.text);
    waiting.stars = record.stars;
  }
  waiting_bytes_ += sizeof(Waiting) + waiting.key.size() + waiting.business_id.size() +
                    waiting.user_id.size() + waiting.text.size() + waiting.date.size();
  return absl::OkStatus();
}

absl::Status RowReader::Release(const Waiting& waiting) {
  std::optional<int64_t> seconds = waiting.unix_seconds;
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
  return BadInput(waiting_.front().position.ToString(), ": the date ",
                  Quoted(waiting_.front().date),
                  " can be read with its parts in more than one order, and no date near it ",
                  "settles which; give --date-order month-first or --date-order day-first");
}

}  // namespace maitre
