#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace maitre {

// Which restaurants have which values of one property, such as the city or the attribute "price".
// A restaurant may have any number of values. Each distinct one is kept once, so a restaurant costs
// 8 bytes for each. Immutable.
class Facet {
 public:
  // Gives the form in which values are compared.
  using KeyOf = std::string (*)(absl::string_view value);

  struct Entry {
    uint32_t restaurant;
    uint32_t value;

    auto operator<=>(const Entry&) const = default;
  };

  // All the values that some restaurants now have. An entry's value is a position in `spellings`.
  struct Changes {
    std::vector<absl::string_view> spellings;
    std::vector<Entry> entries;
  };

  struct Value {
    uint32_t number = 0;
    uint32_t restaurant_count = 0;
    std::string spelling;  // As one restaurant has it. Empty if it is too long to be suggested.
  };

  explicit Facet(KeyOf key_of) : key_of_(key_of) {}

  // Returns a facet in which the sorted `restaurants` have just the values in `changes`. That is
  // `facet` itself if they have those already, which takes no time in proportion to its size.
  static std::shared_ptr<const Facet> Updated(std::shared_ptr<const Facet> facet,
                                              absl::Span<const uint32_t> restaurants,
                                              Changes changes);

  std::string Key(absl::string_view value) const { return key_of_(value); }
  // The values that at least one restaurant has, by their keys.
  const absl::flat_hash_map<std::string, Value>& values() const { return values_; }
  size_t entry_count() const { return entries_.size(); }

  // For each restaurant below `count`, whether it has any of these values.
  std::vector<bool> WhichHave(absl::Span<const absl::string_view> values, size_t count) const;

 private:
  std::vector<Entry> EntriesOf(absl::Span<const uint32_t> restaurants) const;
  // Counts each value's restaurants, and forgets the values that have none.
  void Recount();

  KeyOf key_of_;
  absl::flat_hash_map<std::string, Value> values_;
  uint32_t next_number_ = 0;
  std::vector<Entry> entries_;  // Sorted. Their values are numbers from `values_`.
};

}  // namespace maitre
