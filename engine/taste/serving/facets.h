#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "engine/records/snapshot.h"
#include "engine/taste/serving/facet.h"
#include "maitre/v1/recommendation.pb.h"

namespace maitre {

// The cities, categories and attributes of a catalogue's restaurants. Filters find restaurants by
// their attributes here, and what to suggest for a value that none has. Copies share the facets.
class Facets {
 public:
  struct Named {
    std::string name;  // As one restaurant has it.
    std::shared_ptr<const Facet> facet;
  };

  Facets();

  // Gives each business in `changes` the values that it has there, or none if it is no restaurant.
  // `numbers` has the number of each in the catalogue, if it has one.
  void Update(const Snapshot& changes, absl::Span<const std::optional<uint32_t>> numbers);

  const Facet& cities() const { return *cities_; }
  const Facet& categories() const { return *categories_; }
  // The attributes that at least one restaurant has, by the NameKey of their names.
  const absl::flat_hash_map<std::string, Named>& attributes() const { return attributes_; }

  // For each restaurant below `count`, whether it has the attributes that a filter asks for.
  std::vector<bool> WhichHaveAttributes(const v1::RestaurantFilter& filter, size_t count) const;

 private:
  std::shared_ptr<const Facet> cities_;
  std::shared_ptr<const Facet> categories_;
  absl::flat_hash_map<std::string, Named> attributes_;
};

}  // namespace maitre
