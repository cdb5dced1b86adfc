// Features of a restaurant's own record.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "maitre/plugin.h"
#include "maitre/vocabulary.h"
#include "plugins/features/features.h"

namespace maitre::plugins {
namespace {

// The words of a name, so that "Rosa's Grill" and "ROSAS GRILL" agree.
std::vector<std::string> WordsOf(MaitreText name) {
  std::string text = absl::StrReplaceAll({name.data, name.size}, {{"'", ""}, {"’", ""}});
  std::ranges::replace_if(text, absl::ascii_ispunct, ' ');
  return absl::StrSplit(absl::AsciiStrToLower(text), absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
}

std::string Plain(MaitreText name) { return absl::StrJoin(WordsOf(name), " "); }

// A city's name is no key by itself: two states can each have an Aurora.
std::string CityOf(const MaitreRestaurant& restaurant) {
  return restaurant.city.size == 0
             ? ""
             : absl::StrCat(Plain(restaurant.city), ", ", Plain(restaurant.state));
}

// An extractor with a column for each fact that a training restaurant has.
class FactExtractor : public sdk::Component {
 public:
  void Fit(const sdk::Call& call) override {
    for (const MaitreRow& row : call.rows()) {
      for (const Fact& fact : FactsOf(call.corpus().restaurants[row.restaurant])) {
        const std::string name = fact.Name();
        if (fact.counts()) vocabulary_.Add(sdk::Hash(name), name);
      }
    }
  }

  void Apply(const sdk::Call& call) const override {
    std::vector<std::vector<sdk::Entry>> entries(call.rows().size());
    for (size_t row = 0; row < entries.size(); ++row) {
      for (const Fact& fact : FactsOf(call.corpus().restaurants[call.rows()[row].restaurant])) {
        const std::optional<uint32_t> column = vocabulary_.Find(sdk::Hash(fact.Name()));
        if (column && std::ranges::count(entries[row], *column, &sdk::Entry::column) == 0) {
          entries[row].push_back({*column, fact.weight});
        }
      }
    }
    call.WriteSparse(entries, vocabulary_.size());
  }

  void Transfer(sdk::State& state) override { state(vocabulary_); }
  std::string ColumnName(uint32_t column) const override { return vocabulary_.name(column); }

 protected:
  struct Fact {
    const char* kind;
    std::string value;  // Empty if unknown.
    float weight = 1;

    bool counts() const { return !value.empty() && weight != 0; }
    std::string Name() const { return absl::StrCat(kind, ": ", value); }
  };

  virtual std::vector<Fact> FactsOf(const MaitreRestaurant& restaurant) const = 0;

 private:
  sdk::Vocabulary vocabulary_;
};

class Metadata : public FactExtractor {
 public:
  static sdk::Description Describe() {
    return {
        .name = "metadata",
        .kind = MAITRE_EXTRACTOR,
        .help = "A restaurant's categories, name and place.",
        .parameters = {sdk::Number("categories", "1", 0, 1000, "The value of each category."),
                       sdk::Number("name", "0.5", 0, 1000,
                                   "The value of its name, and of each word in it."),
                       sdk::Number("place", "0.3", 0, 1000,
                                   "The value of its state, city and postal code.")},
        .abilities = MAITRE_IGNORES_RAW_TEXT,
    };
  }

  explicit Metadata(const sdk::Settings& settings)
      : categories_(settings.Number("categories")),
        name_(settings.Number("name")),
        place_(settings.Number("place")) {}

 private:
  std::vector<Fact> FactsOf(const MaitreRestaurant& restaurant) const override {
    std::vector<Fact> facts = {{"name", Plain(restaurant.name), name_},
                               {"state", Plain(restaurant.state), place_},
                               {"city", CityOf(restaurant), place_},
                               {"postal code", Plain(restaurant.postal_code), place_}};
    for (std::string& word : WordsOf(restaurant.name))
      facts.push_back({"in name", std::move(word), name_});
    for (const MaitreText category : std::span(restaurant.categories, restaurant.category_count)) {
      facts.push_back({"category", Plain(category), categories_});
    }
    return facts;
  }

  float categories_;
  float name_;
  float place_;
};

class Chain : public FactExtractor {
 public:
  static sdk::Description Describe() {
    return {
        .name = "chain",
        .kind = MAITRE_EXTRACTOR,
        .help = "One column for each restaurant name.",
        .abilities = MAITRE_IGNORES_RAW_TEXT,
    };
  }

 private:
  std::vector<Fact> FactsOf(const MaitreRestaurant& restaurant) const override {
    return {{"chain", Plain(restaurant.name)}};
  }
};

class Area : public FactExtractor {
 public:
  static sdk::Description Describe() {
    return {
        .name = "area",
        .kind = MAITRE_EXTRACTOR,
        .help = "One column for each postal code; failing that, each 2 km square or city.",
        .abilities = MAITRE_IGNORES_RAW_TEXT,
    };
  }

 private:
  std::vector<Fact> FactsOf(const MaitreRestaurant& restaurant) const override {
    constexpr double kSquareDegrees = 0.02;
    if (restaurant.postal_code.size > 0) return {{"postal code", Plain(restaurant.postal_code)}};
    if (std::isnan(restaurant.latitude + restaurant.longitude))
      return {{"city", CityOf(restaurant)}};
    return {{"square", absl::StrCat(std::floor(restaurant.latitude / kSquareDegrees), " ",
                                    std::floor(restaurant.longitude / kSquareDegrees))}};
  }
};

}  // namespace

const MaitreComponent* AreaComponent() { return sdk::Export<Area>(); }
const MaitreComponent* ChainComponent() { return sdk::Export<Chain>(); }
const MaitreComponent* MetadataComponent() { return sdk::Export<Metadata>(); }

}  // namespace maitre::plugins
