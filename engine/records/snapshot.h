#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/records/review.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// Businesses and their reviews, in memory and immutable: one revision of a dataset, or a part of
// one. Businesses are in the order of their ids and reviews in the order of business and key, so
// nothing computed from a snapshot depends on the order in which its rows arrived. Copies
// share the bytes that reviews point to.
class Snapshot {
  struct Bytes;

 public:
  // Collects records in any order. Ids and keys must not repeat.
  class Builder {
   public:
    Builder();

    void Add(v1::Business business);
    // Copies the bytes that the review points to.
    void Add(const Review& review);
    // Takes over the records of another.
    void Add(Builder other);
    // Reviews of businesses that were never added are left out.
    Snapshot Build() &&;

   private:
    std::shared_ptr<Bytes> bytes_;
    std::vector<v1::Business> businesses_;
    std::vector<std::vector<Review>> reviews_;  // Its own, then those of each that it took over.
  };

  absl::Span<const v1::Business> businesses() const { return businesses_; }
  absl::Span<const Review> reviews() const { return reviews_; }

  // The reviews of businesses()[business].
  absl::Span<const Review> ReviewsOf(size_t business) const {
    return reviews().subspan(starts_[business], starts_[business + 1] - starts_[business]);
  }

  // The position of a business in businesses().
  std::optional<size_t> Find(absl::string_view business_id) const;

  // Frees the reviews, which are nearly all of its memory. The businesses stay where they are.
  void DropReviews();

 private:
  Snapshot() = default;

  std::shared_ptr<const Bytes> bytes_;
  std::vector<v1::Business> businesses_;
  std::vector<Review> reviews_;
  std::vector<size_t> starts_;  // Of each business's reviews, then their end.
};

}  // namespace maitre
