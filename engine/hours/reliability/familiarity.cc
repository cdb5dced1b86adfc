#include "engine/hours/reliability/familiarity.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "maitre/hash.h"
#include "maitre/names.h"
#include "maitre/views.h"

namespace maitre {
namespace {

// A place or a word is known once this many training restaurants have it.
constexpr size_t kMinRestaurants = 20;
// A text is in a familiar language if its share of known words is at least this much of the share
// in training. English reviews reach about 0.97, and French, German or Spanish ones under 0.6.
constexpr float kMinShare = 0.7;
// The language cannot be judged from fewer words than the first number, and the second is enough.
constexpr size_t kMinWords = 8;
constexpr size_t kEnoughWords = 1000;

enum Kind : uint64_t { kState, kSquare, kCity };

std::optional<uint64_t> Named(Kind kind, MaitreText name) {
  const std::string normal = sdk::NormalName(sdk::TextOf(name));
  if (normal.empty()) return std::nullopt;
  return sdk::Combine(kind, sdk::Hash(normal));
}

// The key under which a model from version 0.1 stored a name. Only the hash was stored, so it
// cannot be converted.
uint64_t OldKey(Kind kind, MaitreText name) {
  const absl::string_view text = absl::StripAsciiWhitespace({name.data, name.size});
  return sdk::Combine(kind, sdk::Hash(absl::AsciiStrToLower(text)));
}

// The key of the one-degree square that contains a restaurant, or of a square `north` and `east` of
// that.
std::optional<uint64_t> Square(const MaitreRestaurant& restaurant, int north = 0, int east = 0) {
  if (std::isnan(restaurant.latitude + restaurant.longitude)) return std::nullopt;
  const int row = static_cast<int>(std::floor(restaurant.latitude)) + north;
  const int column = static_cast<int>(std::floor(restaurant.longitude)) + east;
  return sdk::Combine(kSquare, 1000 * row + column);
}

// Calls visit(word id) on the first words of a row, and returns their number.
template <typename Visit>
size_t ForFirstWords(const MaitreCorpus& corpus, const MaitreRow& row, const Visit& visit) {
  size_t count = 0;
  for (const uint32_t review : sdk::ReviewsOf(row)) {
    if (count >= kEnoughWords) break;
    for (const uint32_t word : sdk::TokensOf(corpus.reviews[review])) visit(word);
    count += corpus.reviews[review].token_count;
  }
  return count;
}

}  // namespace

void Familiarity::Fit(const Examples& examples) {
  const MaitreCorpus& corpus = *examples.corpus;
  std::map<uint64_t, size_t> places;
  struct Use {
    uint32_t tokens = 0;
    uint32_t restaurants = 0;
    const MaitreRow* last = nullptr;
  };
  std::vector<Use> uses(corpus.word_count);
  size_t tokens = 0;
  for (const MaitreRow& row : examples.rows) {
    const MaitreRestaurant& restaurant = corpus.restaurants[row.restaurant];
    std::vector<std::optional<uint64_t>> keys = {Named(kState, restaurant.state),
                                                 Named(kCity, restaurant.city)};
    for (int near = 0; near < 9; ++near)
      keys.push_back(Square(restaurant, near / 3 - 1, near % 3 - 1));
    for (const std::optional<uint64_t>& key : keys) {
      if (key) ++places[*key];
    }
    tokens += ForFirstWords(corpus, row, [&](uint32_t word) {
      ++uses[word].tokens;
      uses[word].restaurants += std::exchange(uses[word].last, &row) != &row;
    });
  }

  const size_t min_restaurants = std::clamp<size_t>(examples.size() / 20, 2, kMinRestaurants);
  for (const auto& [place, count] : places) {
    if (count >= min_restaurants) places_.push_back(place);
  }
  size_t known = 0;
  std::vector<uint64_t> hashes;
  for (size_t word = 0; word < uses.size(); ++word) {
    if (uses[word].restaurants < min_restaurants) continue;
    hashes.push_back(corpus.words[word].hash);
    known += uses[word].tokens;
  }
  usual_share_ = static_cast<float>(known) / std::max<size_t>(tokens, 1);
  std::ranges::sort(hashes);  // The order of ids depends on what else the corpus holds.
  for (const uint64_t hash : hashes) words_.Add(hash, {});
}

bool Familiarity::KnowsRegion(const MaitreRestaurant& restaurant) const {
  const auto knows = [&](uint64_t key) {
    return places_.empty() || std::ranges::binary_search(places_, key);
  };
  if (const auto state = Named(kState, restaurant.state))
    return knows(*state) || knows(OldKey(kState, restaurant.state));
  if (const auto square = Square(restaurant)) return knows(*square);
  const auto city = Named(kCity, restaurant.city);
  return !city || knows(*city) || knows(OldKey(kCity, restaurant.city));
}

bool Familiarity::KnowsLanguage(const MaitreCorpus& corpus, const MaitreRow& row) const {
  size_t known = 0;
  const size_t count = ForFirstWords(corpus, row, [&](uint32_t word) {
    known += words_.ColumnOf(corpus.words[word].hash) != sdk::Vocabulary::kUnknown;
  });
  return count < kMinWords ? count == 0 || known > 0 : known >= kMinShare * usual_share_ * count;
}

}  // namespace maitre
