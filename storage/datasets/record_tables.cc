#include "storage/datasets/record_tables.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "engine/records/business.h"

namespace maitre::storage {
namespace {

constexpr absl::string_view kBusinessColumns[] = {"business_id",
                                                  "name",
                                                  "address",
                                                  "city",
                                                  "state",
                                                  "postal_code",
                                                  "phone",
                                                  "time_zone",
                                                  "latitude",
                                                  "longitude",
                                                  "categories",
                                                  "hours",
                                                  "unknown_days",
                                                  "closed_for_good",
                                                  "verdict",
                                                  "is_restaurant",
                                                  "restaurant_by_categories",
                                                  "hours_text",
                                                  "never_open",
                                                  "attributes"};
constexpr absl::string_view kReviewColumns[] = {"key",  "business_id", "user_id",
                                                "text", "stars",       "date"};
constexpr absl::string_view kEventColumns[] = {"key", "business_id", "user_id", "kind", "time"};
constexpr absl::string_view kPersonalInReviews[] = {"key", "user_id", "text", "date"};
constexpr absl::string_view kPersonalInEvents[] = {"key", "user_id", "time"};

// `ending` goes at the end of the subquery that looks for a newer row.
std::string RowsWithoutNewer(const RecordTable& table, DatasetRevision at,
                             absl::string_view ending) {
  const std::string later_batches =
      absl::Substitute("SELECT batch FROM revisions WHERE dataset_id = $0 AND revision > $1",
                       at.dataset_id, at.revision);
  return absl::Substitute(R"((
      SELECT ctid, * FROM $0 AS stored
      WHERE batch NOT IN ($2) AND removed IS NOT TRUE AND EXISTS (
        SELECT FROM $0 AS newer
        WHERE newer.replaces IS NOT NULL AND newer.batch NOT IN ($2)
          AND newer.$1 = stored.$1 AND newer.replaces = stored.batch $3) IS FALSE))",
                          table.NameIn(at.dataset_id), table.key, later_batches, ending);
}

v1::Day DayNamed(absl::string_view name) {
  v1::Day day = v1::DAY_UNSPECIFIED;
  return v1::Day_Parse(std::string(name), &day) ? day : v1::DAY_UNSPECIFIED;
}

void WriteTexts(const auto& texts, CopyWriter& row) {
  row.TextArray(std::vector<absl::string_view>(texts.begin(), texts.end()));
}

// A map has no order of its own. Sorting it gives equal records equal bytes.
void WriteAttributes(const v1::Business& business, CopyWriter& row) {
  std::vector<std::pair<absl::string_view, absl::string_view>> sorted;
  for (const auto& [name, value] : business.attributes()) {
    if (!value.empty()) sorted.emplace_back(name, value);
  }
  std::ranges::sort(sorted);
  std::vector<absl::string_view> texts;
  for (const auto& [name, value] : sorted) texts.insert(texts.end(), {name, value});
  row.TextArray(texts);
}

void ReadAttributes(CopyReader& row, v1::Business& business) {
  const std::vector<absl::string_view> texts = row.TextArray();
  for (size_t i = 0; i + 1 < texts.size(); i += 2)
    (*business.mutable_attributes())[std::string(texts[i])] = std::string(texts[i + 1]);
}

void WriteBusiness(const v1::Business& business, bool restaurant_by_categories, CopyWriter& row) {
  for (const std::string* text :
       {&business.business_id(), &business.name(), &business.address(), &business.city(),
        &business.state(), &business.postal_code(), &business.phone(), &business.time_zone()}) {
    row.Text(*text);
  }
  row.Double(business.has_latitude() ? std::optional(business.latitude()) : std::nullopt);
  row.Double(business.has_longitude() ? std::optional(business.longitude()) : std::nullopt);
  WriteTexts(business.categories(), row);

  std::vector<std::string> hours;
  for (const v1::Interval& each : business.hours()) {
    hours.push_back(absl::StrCat(v1::Day_Name(each.day()), " ", each.opens(), "-", each.closes()));
  }
  WriteTexts(hours, row);
  std::vector<std::string> unknown_days;
  for (const int day : business.unknown_days()) unknown_days.push_back(v1::Day_Name(day));
  WriteTexts(unknown_days, row);

  row.Bool(business.closed_for_good());
  row.Text(business.verdict() == v1::VERDICT_UNSPECIFIED ? ""
                                                         : v1::Verdict_Name(business.verdict()));
  row.Bool(business.has_is_restaurant() ? std::optional(business.is_restaurant()) : std::nullopt);
  row.Bool(restaurant_by_categories);
  row.Text(business.hours_text());
  row.Bool(business.never_open());
  WriteAttributes(business, row);
}

// Reads every column but the attributes.
StoredBusiness ReadFields(CopyReader& row) {
  StoredBusiness stored;
  v1::Business& business = stored.record;
  for (std::string* text :
       {business.mutable_business_id(), business.mutable_name(), business.mutable_address(),
        business.mutable_city(), business.mutable_state(), business.mutable_postal_code(),
        business.mutable_phone(), business.mutable_time_zone()}) {
    *text = std::string(row.Text());
  }
  if (const std::optional<double> latitude = row.Double()) business.set_latitude(*latitude);
  if (const std::optional<double> longitude = row.Double()) business.set_longitude(*longitude);
  for (const absl::string_view name : row.TextArray()) business.add_categories(std::string(name));

  for (const absl::string_view entry : row.TextArray()) {
    const std::vector<std::string> parts = absl::StrSplit(entry, absl::ByAnyChar(" -"));
    v1::Interval& interval = *business.add_hours();
    interval.set_day(DayNamed(parts.at(0)));
    interval.set_opens(parts.at(1));
    interval.set_closes(parts.at(2));
  }
  for (const absl::string_view day : row.TextArray()) business.add_unknown_days(DayNamed(day));

  business.set_closed_for_good(row.Bool() == true);
  v1::Verdict verdict = v1::VERDICT_UNSPECIFIED;
  if (v1::Verdict_Parse(std::string(row.Text()), &verdict)) business.set_verdict(verdict);
  if (const std::optional<bool> declared = row.Bool()) business.set_is_restaurant(*declared);
  stored.restaurant_by_categories = row.Bool() == true;
  business.set_hours_text(std::string(row.Text()));
  business.set_never_open(row.Bool() == true);
  return stored;
}

}  // namespace

const RecordTable kBusinessTable{
    "businesses", "business_id", kBusinessColumns, {}, v1::Business::descriptor};
const RecordTable kReviewTable{"reviews", "key", kReviewColumns, kPersonalInReviews,
                               v1::Review::descriptor};
const RecordTable kEventTable{"events", "key", kEventColumns, kPersonalInEvents,
                              v1::Event::descriptor};

int RecordTable::FieldNumber(absl::string_view column) const {
  std::string field(column);
  if (column == "key") field = this == &kReviewTable ? "review_id" : "event_id";
  if (column == "restaurant_by_categories") field = "categories";
  if (column == "hours_text" || column == "never_open") field = "hours";
  return message_type()->FindFieldByName(field)->number();
}

std::string RecordTable::NameIn(int64_t dataset_id) const {
  return absl::StrCat(kind, "_", dataset_id);
}

// Both forms keep the planner from making a join of the test for a newer row. Its statistics often
// say that there are no such rows, and it would then compare each row with every one of them.

std::string RecordTable::RowsAt(DatasetRevision at) const {
  return RowsWithoutNewer(*this, at, "OFFSET 0");
}

std::string RecordTable::AllRowsAt(DatasetRevision at) const {
  return RowsWithoutNewer(*this, at, "");
}

std::string RecordTable::RowsWrittenAfter(int32_t since, DatasetRevision at) const {
  // The OFFSET keeps the planner from reading the table first.
  return absl::Substitute(R"((
      SELECT revision, written.* FROM revisions,
      LATERAL (SELECT * FROM $0 WHERE batch = revisions.batch AND ordinal > 0 OFFSET 0) AS written
      WHERE dataset_id = $1 AND revision > $2 AND revision <= $3))",
                          NameIn(at.dataset_id), at.dataset_id, since, at.revision);
}

void WriteColumns(const v1::Business& business, CopyWriter& row) {
  WriteBusiness(business, HasRestaurantCategories(business), row);
}

void WriteColumns(const StoredBusiness& business, CopyWriter& row) {
  WriteBusiness(business.record, business.restaurant_by_categories, row);
}

StoredBusiness ReadStoredBusiness(CopyReader& row) {
  StoredBusiness stored = ReadFields(row);
  ReadAttributes(row, stored.record);
  return stored;
}

v1::Business ReadUpToAttributes(CopyReader& row) {
  StoredBusiness stored = ReadFields(row);
  if (!stored.record.has_is_restaurant() &&
      stored.restaurant_by_categories != HasRestaurantCategories(stored.record)) {
    stored.record.set_is_restaurant(stored.restaurant_by_categories);
  }
  return std::move(stored.record);
}

v1::Business ReadBusiness(CopyReader& row) {
  v1::Business business = ReadUpToAttributes(row);
  ReadAttributes(row, business);
  return business;
}

void WriteColumns(const Review& review, CopyWriter& row) {
  for (const absl::string_view text :
       {review.key, review.business_id, review.user_id, review.text}) {
    row.Text(text);
  }
  row.Float(review.stars);
  row.Time(review.unix_seconds);
}

Review ReadReview(CopyReader& row) {
  return {.key = row.Text(),
          .business_id = row.Text(),
          .user_id = row.Text(),
          .text = row.Text(),
          .stars = row.Float(),
          .unix_seconds = row.Time()};
}

void WriteColumns(const Event& event, CopyWriter& row) {
  for (const absl::string_view text : {event.key, event.business_id, event.user_id}) row.Text(text);
  row.Text(v1::Event::Kind_Name(event.kind));
  row.Time(event.unix_seconds);
}

Event ReadEvent(CopyReader& row) {
  Event event = {.key = row.Text(), .business_id = row.Text(), .user_id = row.Text()};
  v1::Event::Kind_Parse(std::string(row.Text()), &event.kind);
  event.unix_seconds = row.Time();
  return event;
}

std::string CountBusinessesSql(absl::string_view rows) {
  return absl::Substitute(R"(
      SELECT count(*), count(*) FILTER (WHERE counts),
             count(*) FILTER (WHERE counts AND (hours <> '{}' OR never_open))
      FROM $0 AS counted, coalesce(is_restaurant, restaurant_by_categories) AS counts)",
                          rows);
}

absl::Status PreferIndexes(Transaction& transaction) {
  // Turning off scans inflates the estimated costs, which would trigger JIT and parallel workers.
  return transaction.Run(R"(
      SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
      SET LOCAL max_parallel_workers_per_gather = 0)");
}

}  // namespace maitre::storage
