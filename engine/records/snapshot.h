#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/records/event.h"
#include "engine/records/review.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// One of a business's attributes.
struct Attribute {
  absl::string_view name;
  absl::string_view value;
};

// Businesses with their reviews and events, in memory and immutable: one revision of a dataset, or
// a part of one. Businesses are in the order of their ids, and the others in the order of business
// and key, so nothing computed from a snapshot depends on the order in which its rows arrived.
// Copies share the bytes that reviews and events point to.
//
// A record's own map of attributes is empty here, as 30 of them would take 4 kB. The snapshot keeps
// each distinct attribute once, and gives them through AttributesOf.
class Snapshot {
  struct Bytes;
  class AttributePool;
  using Attributes = absl::Span<const Attribute* const>;

 public:
  // Collects records in any order. Ids and keys must not repeat.
  class Builder {
   public:
    Builder();

    // Attributes with an empty value are left out.
    void Add(v1::Business business);
    // Adds a business with these attributes, which must be in the order of their names.
    void Add(v1::Business business, absl::Span<const Attribute> attributes);
    // Adds from.businesses()[business] with its attributes.
    void AddBusinessOf(const Snapshot& from, size_t business);
    // These two copy the bytes that the record points to.
    void Add(const Review& review);
    void Add(const Event& event);
    // Takes over the records of another builder.
    void Add(Builder other);
    // Reviews and events of businesses that were never added are left out.
    Snapshot Build() &&;

   private:
    std::shared_ptr<Bytes> bytes_;
    std::shared_ptr<AttributePool> pool_;
    std::vector<v1::Business> businesses_;
    std::vector<Attributes> attributes_;  // Of each business.
    // The first vector has this builder's own records, and the others those of merged builders.
    std::vector<std::vector<Review>> reviews_;
    std::vector<std::vector<Event>> events_;
  };

  absl::Span<const v1::Business> businesses() const { return businesses_; }
  absl::Span<const Review> reviews() const { return reviews_.records; }
  absl::Span<const Event> events() const { return events_.records; }

  // How many records were left out, because their business is not in the snapshot.
  size_t reviews_left_out() const { return reviews_.left_out; }
  size_t events_left_out() const { return events_.left_out; }

  // The reviews or events of businesses()[business].
  absl::Span<const Review> ReviewsOf(size_t business) const { return reviews_.Of(business); }
  absl::Span<const Event> EventsOf(size_t business) const { return events_.Of(business); }

  // The attributes of businesses()[business], in the order of their names. Equal attributes are one
  // object, whichever businesses have them.
  Attributes AttributesOf(size_t business) const { return attributes_[business]; }

  // The position of a business in businesses().
  std::optional<size_t> Find(absl::string_view business_id) const;

  // Frees the reviews and events, which are nearly all of its memory. The businesses and their
  // attributes stay where they are.
  void DropReviews();

 private:
  template <typename Record>
  struct ByBusiness {
    absl::Span<const Record> Of(size_t business) const {
      return {records.data() + starts[business], starts[business + 1] - starts[business]};
    }

    std::vector<Record> records;
    std::vector<size_t> starts;  // Where each business's records start, and then the total.
    size_t left_out = 0;
  };

  Snapshot() = default;

  template <typename Record>
  ByBusiness<Record> Group(const std::vector<std::vector<Record>>& parts) const;

  std::shared_ptr<const Bytes> bytes_;
  std::shared_ptr<const AttributePool> pool_;
  std::vector<v1::Business> businesses_;
  std::vector<Attributes> attributes_;
  ByBusiness<Review> reviews_;
  ByBusiness<Event> events_;
};

}  // namespace maitre
