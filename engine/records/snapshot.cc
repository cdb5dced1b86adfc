#include "engine/records/snapshot.h"

#include <endian.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <memory_resource>
#include <numeric>
#include <ranges>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"

namespace maitre {
namespace {

// With no more records than this, a few megabytes, the result is allocated on the calling thread.
// The value was not tuned.
constexpr size_t kFewRecords = 50'000;

absl::string_view Keep(absl::string_view bytes, std::pmr::memory_resource& arena) {
  if (bytes.empty()) return {};
  void* copy = std::memcpy(arena.allocate(bytes.size(), 1), bytes.data(), bytes.size());
  return {static_cast<const char*>(copy), bytes.size()};
}

std::vector<Attribute> CopiesOf(absl::Span<const Attribute* const> attributes) {
  std::vector<Attribute> copies;
  copies.reserve(attributes.size());
  for (const Attribute* attribute : attributes) copies.push_back(*attribute);
  return copies;
}

// The sort key of a record within its business. It holds the first 8 bytes of the record's key,
// which decide most comparisons.
template <typename Record>
struct Place {
  uint64_t key_start;
  const Record* record;

  bool operator<(const Place& other) const {
    return key_start != other.key_start ? key_start < other.key_start
                                        : record->key < other.record->key;
  }
};

template <typename Record>
Place<Record> PlaceOf(const Record& record) {
  uint64_t start = 0;
  record.key.copy(reinterpret_cast<char*>(&start), sizeof start);
  return {be64toh(start), &record};
}

}  // namespace

// Ids are stored apart from texts, so that sorting by them stays in the cache.
struct Snapshot::Bytes {
  std::pmr::monotonic_buffer_resource ids;
  std::pmr::monotonic_buffer_resource texts;
  std::vector<std::shared_ptr<Bytes>> taken_over;
};

// Owns the distinct attributes, and each business's list of them.
class Snapshot::AttributePool {
 public:
  Attributes Add(absl::Span<const Attribute> attributes) {
    if (attributes.empty()) return {};
    const auto list = allocator_.allocate_object<const Attribute*>(attributes.size());
    std::ranges::transform(attributes, list, [&](const Attribute& each) { return Intern(each); });
    return {list, attributes.size()};
  }

  // Frees what only Add needs.
  void Finish() { distinct_ = Distinct(); }

 private:
  // Hashes and compares attributes by their texts.
  struct ByText {
    size_t operator()(const Attribute* each) const { return absl::HashOf(each->name, each->value); }
    bool operator()(const Attribute* a, const Attribute* b) const {
      return a->name == b->name && a->value == b->value;
    }
  };
  using Distinct = absl::flat_hash_set<const Attribute*, ByText, ByText>;

  const Attribute* Intern(const Attribute& attribute) {
    if (const auto found = distinct_.find(&attribute); found != distinct_.end()) return *found;
    const Attribute kept = {Keep(attribute.name, arena_), Keep(attribute.value, arena_)};
    return *distinct_.insert(allocator_.new_object<Attribute>(kept)).first;
  }

  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::polymorphic_allocator<> allocator_{&arena_};
  Distinct distinct_;
};

Snapshot::Builder::Builder()
    : bytes_(std::make_shared<Bytes>()),
      pool_(std::make_shared<AttributePool>()),
      reviews_(1),
      events_(1) {}

void Snapshot::Builder::Add(v1::Business business) {
  google::protobuf::Map<std::string, std::string> map;
  if (!business.attributes().empty()) map.swap(*business.mutable_attributes());
  std::vector<Attribute> attributes;
  for (const auto& [name, value] : map) {
    if (!value.empty()) attributes.push_back({name, value});
  }
  std::ranges::sort(attributes, {}, &Attribute::name);
  Add(std::move(business), attributes);
}

void Snapshot::Builder::Add(v1::Business business, absl::Span<const Attribute> attributes) {
  businesses_.push_back(std::move(business));
  attributes_.push_back(pool_->Add(attributes));
}

void Snapshot::Builder::AddBusinessOf(const Snapshot& from, size_t business) {
  Add(from.businesses()[business], CopiesOf(from.AttributesOf(business)));
}

void Snapshot::Builder::Add(const Review& review) {
  Review& kept = reviews_.front().emplace_back(review);
  for (absl::string_view* id : {&kept.key, &kept.business_id, &kept.user_id})
    *id = Keep(*id, bytes_->ids);
  kept.text = Keep(kept.text, bytes_->texts);
}

void Snapshot::Builder::Add(const Event& event) {
  Event& kept = events_.front().emplace_back(event);
  for (absl::string_view* id : {&kept.key, &kept.business_id, &kept.user_id})
    *id = Keep(*id, bytes_->ids);
}

void Snapshot::Builder::Add(Builder other) {
  bytes_->taken_over.push_back(std::move(other.bytes_));
  for (size_t i = 0; i < other.businesses_.size(); ++i)
    Add(std::move(other.businesses_[i]), CopiesOf(other.attributes_[i]));
  std::ranges::move(other.reviews_, std::back_inserter(reviews_));
  std::ranges::move(other.events_, std::back_inserter(events_));
}

template <typename Record>
Snapshot::ByBusiness<Record> Snapshot::Group(const std::vector<std::vector<Record>>& parts) const {
  const size_t count = businesses_.size();
  size_t total = 0;
  for (const std::vector<Record>& part : parts) total += part.size();
  if (total == 0) return {.starts = std::vector<size_t>(count + 1)};
  // Mapping the fresh pages of a large result takes as long as finding its order.
  std::future<std::vector<Record>> room =
      std::async(total > kFewRecords ? std::launch::async : std::launch::deferred,
                 [total] { return std::vector<Record>(total); });

  absl::flat_hash_map<absl::string_view, size_t> positions(count);
  for (size_t i = 0; i < count; ++i) positions[businesses_[i].business_id()] = i;

  // A counting sort by business, with unknown businesses in a last group that is then cut off.
  std::vector<uint32_t> owners;
  owners.reserve(total);
  std::vector<size_t> starts(count + 2);
  for (const Record& record : std::views::join(parts)) {
    const auto found = positions.find(record.business_id);
    ++starts[owners.emplace_back(found == positions.end() ? count : found->second) + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<size_t> next = starts;
  std::vector<Place<Record>> places(owners.size());
  for (size_t i = 0; const Record& record : std::views::join(parts))
    places[next[owners[i++]]++] = PlaceOf(record);
  starts.pop_back();
  places.resize(starts.back());

  for (size_t i = 0; i < count; ++i)
    std::sort(places.data() + starts[i], places.data() + starts[i + 1]);
  std::vector<Record> records = room.get();
  records.resize(places.size());
  std::ranges::transform(places, records.begin(),
                         [](const Place<Record>& place) { return *place.record; });
  return {std::move(records), std::move(starts), total - places.size()};
}

Snapshot Snapshot::Builder::Build() && {
  Snapshot snapshot;
  snapshot.bytes_ = std::move(bytes_);
  pool_->Finish();
  snapshot.pool_ = std::move(pool_);
  std::vector<size_t> order(businesses_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](size_t i) -> auto& { return businesses_[i].business_id(); });
  snapshot.businesses_.reserve(order.size());
  for (const size_t i : order) {
    snapshot.businesses_.push_back(std::move(businesses_[i]));
    snapshot.attributes_.push_back(attributes_[i]);
  }
  businesses_ = std::vector<v1::Business>();
  snapshot.reviews_ = snapshot.Group(reviews_);
  snapshot.events_ = snapshot.Group(events_);
  return snapshot;
}

void Snapshot::DropReviews() {
  bytes_.reset();
  reviews_ = Group<Review>({});
  events_ = Group<Event>({});
}

std::optional<size_t> Snapshot::Find(absl::string_view business_id) const {
  const auto id_of = [](const v1::Business& each) -> absl::string_view {
    return each.business_id();
  };
  const auto found = std::ranges::lower_bound(businesses_, business_id, {}, id_of);
  if (found == businesses_.end() || id_of(*found) != business_id) return std::nullopt;
  return found - businesses_.begin();
}

}  // namespace maitre
