#include "storage/writes/small_write.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/substitute.h"
#include "absl/time/clock.h"
#include "base/status.h"
#include "engine/records/business.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/record_tables.h"
#include "storage/postgres/binary_copy.h"
#include "storage/writes/record_changes.h"
#include "storage/writes/tombstones.h"
#include "storage/writes/turns.h"

namespace maitre::storage {
namespace {

using Outcome = absl::StatusOr<v1::ImportSummary>;

StoredBusiness DecodeBusiness(const EncodedRecord& record) {
  CopyReader columns(record);
  return ReadStoredBusiness(columns);
}

// The result points into the record's bytes.
Review DecodeReview(const EncodedRecord& record) {
  CopyReader columns(record);
  return ReadReview(columns);
}

// In both reviews and events, the business's id is the column after the key.
absl::string_view BusinessIdOf(const EncodedRecord& record) {
  CopyReader columns(record);
  columns.Text();
  return columns.Text();
}

// The records that one write has made.
struct NewRecords : RecordSink {
  using Businesses = absl::flat_hash_map<std::string, StoredBusiness>;

  explicit NewRecords(const Businesses& stored) : stored_businesses(&stored) {}

  template <typename Record>
  static absl::Status Encode(const Record& record, std::vector<EncodedRecord>& records) {
    CopyWriter columns;
    WriteColumns(record, columns);
    records.emplace_back(columns.bytes());
    return absl::OkStatus();
  }

  // A change to other fields does not have the categories judged again.
  absl::Status AddBusiness(const v1::Business& business, FieldSet) override {
    const auto old = stored_businesses->find(business.business_id());
    if (old == stored_businesses->end() ||
        !std::ranges::equal(business.categories(), old->second.record.categories())) {
      return Encode(business, businesses);
    }
    return Encode(StoredBusiness{business, old->second.restaurant_by_categories}, businesses);
  }
  absl::Status AddReview(const Review& review, FieldSet) override {
    return Encode(review, reviews);
  }
  absl::Status AddEvent(const Event& event, FieldSet) override { return Encode(event, events); }

  const Businesses* stored_businesses;
  std::vector<EncodedRecord> businesses;
  std::vector<EncodedRecord> reviews;
  std::vector<EncodedRecord> events;
};

// A write that is neither a retry nor in error.
struct Accepted {
  const Receipt& receipt;
  v1::ImportSummary& summary;
  NewRecords records;
};

// Drops each record that a later one repeats, and counts them.
size_t DropDuplicates(std::vector<EncodedRecord>& records) {
  absl::flat_hash_set<std::string> seen;
  std::ranges::reverse(records);
  return std::erase_if(
      records, [&](const EncodedRecord& each) { return !seen.emplace(KeyOf(each)).second; });
}

// The steps that a group of writes takes together.
class Group {
 public:
  Group(Transaction& transaction, const StoredDataset& dataset)
      : transaction_(transaction),
        dataset_(dataset),
        businesses_(kBusinessTable, dataset.newest()),
        reviews_(kReviewTable, dataset.newest()),
        events_(kEventTable, dataset.newest()) {}

  // Reads all that the writes have asked to see.
  absl::Status Load(absl::Span<const SmallWrite* const> writes) {
    stored_.now = absl::ToUnixSeconds(absl::Now());
    std::vector<std::string> ids;
    std::vector<Visit> visits;
    for (const SmallWrite* write : writes) {
      ids.insert(ids.end(), write->business_ids.begin(), write->business_ids.end());
      visits.insert(visits.end(), write->visits.begin(), write->visits.end());
    }
    RETURN_IF_ERROR(businesses_.Load(transaction_, ids));
    for (const std::string& id : ids) {
      const EncodedRecord& record = businesses_.Find(id);
      if (!record.empty()) ShowToWrites(record);
    }
    return LoadLatestReviews(visits);
  }

  // Has a write make its records, which the later writes then see. `outcome` must stay in place.
  void Add(const SmallWrite& write, Outcome& outcome) {
    NewRecords records(shown_businesses_);
    outcome = write.make_records(stored_, records);
    if (!outcome.ok()) return;
    for (const EncodedRecord& record : records.businesses) ShowToWrites(record);
    for (const EncodedRecord& record : records.reviews) {
      const Review review = DecodeReview(record);
      if (review.unix_seconds < stored_.now) continue;
      stored_.latest_reviews[Visit(review.business_id, review.user_id)][review.key] =
          *review.unix_seconds;
    }
    accepted_.push_back({write.receipt, *outcome, std::move(records)});
  }

  // Writes what has changed as one revision, and completes and stores the summaries.
  absl::Status Store() {
    if (dataset_.erasure_count > 0) {
      RETURN_IF_ERROR(DropErased(kReviewTable, &NewRecords::reviews));
      RETURN_IF_ERROR(DropErased(kEventTable, &NewRecords::events));
    }
    RETURN_IF_ERROR(LoadReplaced());
    for (Accepted& write : accepted_) Apply(write);
    if (UpdateTotals()) {
      ASSIGN_OR_RETURN(const int64_t batch, NewBatch(transaction_));
      for (const RecordChanges* table : {&businesses_, &reviews_, &events_})
        RETURN_IF_ERROR(table->Store(transaction_, batch));
      RETURN_IF_ERROR(AddRevision(transaction_, batch, dataset_.description));
    }
    std::vector<Answered> answers;
    for (const Accepted& write : accepted_) {
      SetTotals(dataset_.description, write.summary);
      answers.push_back({write.receipt, write.summary.SerializeAsString()});
    }
    return StoreAnswers(transaction_, answers);
  }

 private:
  void ShowToWrites(const EncodedRecord& business) {
    const StoredBusiness& shown = shown_businesses_[KeyOf(business)] = DecodeBusiness(business);
    stored_.businesses[KeyOf(business)] = shown.record;
  }

  absl::Status LoadLatestReviews(absl::Span<const Visit> visits) {
    std::vector<std::string> businesses, users;
    for (const auto& [business, user] : visits) {
      if (absl::StrContains(business, '\0') || absl::StrContains(user, '\0')) continue;
      businesses.push_back(business);
      users.push_back(user);
    }
    if (businesses.empty()) return absl::OkStatus();
    const std::string query = absl::Substitute(R"(
        SELECT business_id, user_id, key, extract(epoch FROM date)::bigint FROM $0 AS live
        WHERE business_id = ANY ($$1) AND user_id = ANY ($$2) AND date >= to_timestamp($$3))",
                                               kReviewTable.RowsAt(dataset_.newest()));
    ASSIGN_OR_RETURN(const Rows rows, transaction_.Query(query, businesses, users, stored_.now));
    for (const Row& row : rows)
      stored_.latest_reviews[Visit(row.Text(0), row.Text(1))][row.Text(2)] = row.Int64(3);
    return absl::OkStatus();
  }

  // Drops the records that tombstones keep out, and counts them in their writes' summaries.
  absl::Status DropErased(const RecordTable& table,
                          std::vector<EncodedRecord> NewRecords::*of_table) {
    std::vector<std::pair<EncodedRecord*, v1::ImportSummary*>> records;
    std::vector<std::string> keys, businesses, users, texts;
    for (Accepted& write : accepted_) {
      for (EncodedRecord& record : write.records.*of_table) {
        records.emplace_back(&record, &write.summary);
        // Reviews and events begin with the same three columns.
        CopyReader columns(record);
        keys.emplace_back(columns.Text());
        businesses.emplace_back(columns.Text());
        users.emplace_back(columns.Text());
        texts.emplace_back(&table == &kReviewTable ? columns.Text() : "");
      }
    }
    if (records.empty()) return absl::OkStatus();
    const std::string query = absl::Substitute(R"(
        SELECT number, $0 FROM unnest($$1::text[], $$2::text[], $$3::text[], $$4::text[])
          WITH ORDINALITY AS incoming (key, business_id, user_id, text, number)
        WHERE $0 OR $1)",
                                               IsErasedSql(table, "incoming", dataset_.id),
                                               IsTakenDownSql(table, "incoming", dataset_.id));
    ASSIGN_OR_RETURN(const Rows erased, transaction_.Query(query, keys, businesses, users, texts));
    for (const Row& row : erased) {
      const auto [record, summary] = records[row.Int64(0) - 1];
      record->clear();
      if (&table == &kEventTable) {
        summary->set_events_of_erased_users(summary->events_of_erased_users() + 1);
      } else if (row.Bool(1)) {
        summary->set_reviews_of_erased_users(summary->reviews_of_erased_users() + 1);
      } else {
        summary->set_reviews_taken_down(summary->reviews_taken_down() + 1);
      }
    }
    for (Accepted& write : accepted_) std::erase(write.records.*of_table, "");
    return absl::OkStatus();
  }

  // Reads the stored records that the new ones replace, and the businesses that they are of.
  absl::Status LoadReplaced() {
    std::vector<std::string> businesses, reviews, events;
    for (const Accepted& write : accepted_) {
      for (const EncodedRecord& each : write.records.businesses)
        businesses.emplace_back(KeyOf(each));
      for (const EncodedRecord& each : write.records.events) {
        events.emplace_back(KeyOf(each));
        businesses.emplace_back(BusinessIdOf(each));
      }
      for (const EncodedRecord& each : write.records.reviews) {
        reviews.emplace_back(KeyOf(each));
        businesses.emplace_back(BusinessIdOf(each));
      }
    }
    RETURN_IF_ERROR(businesses_.Load(transaction_, businesses));
    RETURN_IF_ERROR(reviews_.Load(transaction_, reviews));
    return events_.Load(transaction_, events);
  }

  void Apply(Accepted& write) {
    v1::ImportSummary& summary = write.summary;
    const auto put = [&](std::vector<EncodedRecord>& records, RecordChanges& table) {
      summary.set_duplicate_count(summary.duplicate_count() + DropDuplicates(records));
      return std::ranges::count_if(records, [&](const auto& each) { return table.Put(each); });
    };
    summary.set_businesses_written(put(write.records.businesses, businesses_));
    summary.set_reviews_written(put(write.records.reviews, reviews_));
    summary.set_events_written(put(write.records.events, events_));
    const auto is_stray = [&](const EncodedRecord& each) {
      return businesses_.Find(BusinessIdOf(each)).empty();
    };
    summary.set_reviews_of_unknown_businesses(
        std::ranges::count_if(write.records.reviews, is_stray));
    summary.set_events_of_unknown_businesses(std::ranges::count_if(write.records.events, is_stray));
  }

  // Brings the dataset's counts up to date, and says whether any record has changed.
  bool UpdateTotals() {
    v1::Dataset& totals = dataset_.description;
    const auto count = [&](const EncodedRecord& record, int sign) {
      if (record.empty()) return;
      CopyReader columns(record);
      const v1::Business business = ReadUpToAttributes(columns);
      totals.set_business_count(totals.business_count() + sign);
      if (!IsRestaurant(business)) return;
      totals.set_restaurant_count(totals.restaurant_count() + sign);
      if (!business.hours().empty() || business.never_open())
        totals.set_restaurants_with_hours(totals.restaurants_with_hours() + sign);
    };
    const auto businesses = businesses_.Changed();
    for (const RecordChanges::Versions* business : businesses) {
      count(business->stored, -1);
      count(business->current, +1);
    }
    const auto is_new = [](const RecordChanges::Versions* each) { return !each->stored_batch; };
    const auto reviews = reviews_.Changed();
    const auto events = events_.Changed();
    totals.set_review_count(totals.review_count() + std::ranges::count_if(reviews, is_new));
    totals.set_event_count(totals.event_count() + std::ranges::count_if(events, is_new));
    return !businesses.empty() || !reviews.empty() || !events.empty();
  }

  Transaction& transaction_;
  StoredDataset dataset_;
  StoredRecords stored_;
  NewRecords::Businesses shown_businesses_;  // Those in `stored_`, as their rows have them.
  RecordChanges businesses_;
  RecordChanges reviews_;
  RecordChanges events_;
  std::vector<Accepted> accepted_;
};

}  // namespace

absl::StatusOr<std::vector<Outcome>> CommitTogether(Transaction& transaction,
                                                    absl::Span<const SmallWrite* const> writes) {
  const std::string& name = writes.front()->dataset;
  RETURN_IF_ERROR(PreferIndexes(transaction));
  std::vector<Receipt> receipts;
  for (const SmallWrite* write : writes) receipts.push_back(write->receipt);
  ASSIGN_OR_RETURN(const std::vector<Recalled> recalled, RecallAnswers(transaction, receipts));
  std::vector<Outcome> outcomes(writes.size(), NoSuchDataset(name));
  for (size_t i = 0; i < writes.size(); ++i) {
    if (recalled[i]) outcomes[i] = ParseAnswer<v1::ImportSummary>(*recalled[i]);
  }

  ASSIGN_OR_RETURN(const std::optional<StoredDataset> dataset, FindDataset(transaction, name));
  if (dataset) {
    Group group(transaction, *dataset);
    RETURN_IF_ERROR(group.Load(writes));
    for (size_t i = 0; i < writes.size(); ++i) {
      if (!recalled[i]) group.Add(*writes[i], outcomes[i]);
    }
    RETURN_IF_ERROR(group.Store());
  }
  RETURN_IF_ERROR(transaction.Commit());
  return outcomes;
}

}  // namespace maitre::storage
