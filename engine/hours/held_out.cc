#include "engine/hours/held_out.h"

#include <algorithm>

#include "engine/records/week.h"
#include "maitre/hash.h"
#include "maitre/views.h"

namespace maitre {
namespace {

// Takes each review's length and opening, which is enough to tell that one was added or edited.
uint64_t Fingerprint(const MaitreCorpus& corpus, const MaitreRow& row) {
  const MaitreRestaurant& restaurant = corpus.restaurants[row.restaurant];
  uint64_t hash = 0;
  const auto add = [&](MaitreText text) {
    hash = sdk::Combine(hash + text.size, sdk::Hash(sdk::TextOf(text).substr(0, 32)));
  };
  for (const MaitreText text :
       {restaurant.name, restaurant.city, restaurant.state, restaurant.postal_code})
    add(text);
  std::for_each_n(restaurant.categories, restaurant.category_count, add);
  for (const uint32_t review : sdk::ReviewsOf(row)) add(corpus.reviews[review].text);
  return hash;
}

}  // namespace

void HeldOut::Fit(const Examples& examples, const Block& probabilities) {
  std::vector<std::pair<uint64_t, size_t>> order;
  for (size_t i = 0; i < examples.size(); ++i)
    order.emplace_back(sdk::Hash(examples.businesses[i]->business_id()), i);
  std::ranges::sort(order);
  for (const auto& [id_hash, i] : order) {
    entries_.push_back({id_hash, Fingerprint(*examples.corpus, examples.rows[i])});
    if (probabilities.rows == 0) continue;
    probabilities_.insert(probabilities_.end(), probabilities.Row(i).begin(),
                          probabilities.Row(i).end());
  }
}

std::optional<size_t> HeldOut::Find(absl::string_view business_id) const {
  const uint64_t id_hash = sdk::Hash({business_id.data(), business_id.size()});
  const auto found = std::ranges::lower_bound(entries_, id_hash, {}, &Entry::id_hash);
  if (found == entries_.end() || found->id_hash != id_hash) return std::nullopt;
  return found - entries_.begin();
}

bool HeldOut::Unchanged(size_t position, const MaitreCorpus& corpus, const MaitreRow& row) const {
  return entries_[position].fingerprint == Fingerprint(corpus, row);
}

void HeldOut::Read(size_t position, absl::Span<float> probabilities) const {
  std::copy_n(&probabilities_[position * Week::kHours], Week::kHours, probabilities.begin());
}

}  // namespace maitre
