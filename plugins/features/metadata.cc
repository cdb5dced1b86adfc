// Features of a restaurant's own record.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "maitre/names.h"
#include "maitre/plugin.h"
#include "maitre/vocabulary.h"
#include "plugins/features/features.h"

namespace maitre::plugins {
namespace {

bool HasCoordinates(const MaitreRestaurant& restaurant) {
  return !std::isnan(restaurant.latitude + restaurant.longitude);
}

// An extractor with a column for each fact that a training restaurant has.
class FactExtractor : public sdk::Component {
 public:
  void Fit(const sdk::Call& call) override {
    for (const MaitreRow& row : call.rows()) {
      for (const Fact& fact : FactsOfRow(call.corpus(), row)) {
        const std::string name = fact.Name();
        if (fact.counts()) vocabulary_.Add(sdk::Hash(name), name);
      }
    }
  }

  void Apply(const sdk::Call& call) const override {
    std::vector<std::vector<sdk::Entry>> entries(call.rows().size());
    for (size_t row = 0; row < entries.size(); ++row) {
      for (const Fact& fact : FactsOfRow(call.corpus(), call.rows()[row])) {
        const std::optional<uint32_t> column = vocabulary_.Find(sdk::Hash(fact.Name()));
        if (column && std::ranges::count(entries[row], *column, &sdk::Entry::column) == 0) {
          entries[row].push_back({*column, fact.weight});
        }
      }
    }
    call.WriteSparse(entries, vocabulary_.size());
  }

  void Transfer(sdk::State& state) override {
    state(vocabulary_);
    if (state.loading() && state.exhausted()) folds_unicode_ = false;
    if (folds_unicode_) state(folds_unicode_);
  }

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
  virtual std::vector<Fact> FactsOfRow(const MaitreCorpus& corpus, const MaitreRow& row) const {
    return FactsOf(corpus.restaurants[row.restaurant]);
  }

  std::string Normal(MaitreText name) const {
    return (folds_unicode_ ? sdk::NormalName : sdk::NormalAsciiName)(sdk::TextOf(name));
  }

  // The state is included, because two states can each have an Aurora.
  std::string CityOf(const MaitreRestaurant& restaurant) const {
    if (restaurant.city.size == 0) return "";
    return absl::StrCat(Normal(restaurant.city), ", ", Normal(restaurant.state));
  }

 private:
  sdk::Vocabulary vocabulary_;
  // False if the stored state ends before this field, as in models from version 0.1. Their columns
  // were named with only ASCII letters in lower case, and must be looked up in the same way.
  bool folds_unicode_ = true;
};

class Metadata : public FactExtractor {
 public:
  static sdk::Description Describe() {
    return {
        .name = "metadata",
        .kind = MAITRE_EXTRACTOR,
        .help =
            "A column for each of a restaurant's categories, for its name, for its location, and "
            "for each value of some attributes.",
        .parameters =
            {sdk::Number("categories", "1", 0, 1000, "The value in the column of each category."),
             sdk::Number("name", "0.5", 0, 1000,
                         "The value in the columns of the name and of each word in it."),
             sdk::Number("place", "0.3", 0, 1000,
                         "The value in the columns of the state, the city and the postal code."),
             sdk::Text("attributes", "",
                       "The names of the attributes to use, with spaces between them."),
             sdk::Number("attribute", "1", 0, 1000, "The value in the column of each attribute.")},
        .abilities = MAITRE_IGNORES_RAW_TEXT,
    };
  }

  explicit Metadata(const sdk::Settings& settings)
      : categories_(settings.Number("categories")),
        name_(settings.Number("name")),
        place_(settings.Number("place")),
        attribute_(settings.Number("attribute")) {
    const std::string names(settings.Text("attributes"));
    for (const absl::string_view name :
         absl::StrSplit(names, absl::ByAnyChar(" ,"), absl::SkipEmpty()))
      attribute_names_.push_back(sdk::LooseName(std::string(name)));
  }

 private:
  std::vector<Fact> FactsOfRow(const MaitreCorpus& corpus, const MaitreRow& row) const override {
    std::vector<Fact> facts = FactsOf(corpus.restaurants[row.restaurant]);
    if (attribute_names_.empty()) return facts;
    for (const uint32_t id : sdk::AttributesOf(corpus, row.restaurant)) {
      const std::string name = sdk::LooseName(sdk::TextOf(corpus.attributes[id].name));
      if (std::ranges::count(attribute_names_, name) == 0) continue;
      const std::string value = sdk::LooseValue(sdk::TextOf(corpus.attributes[id].value));
      facts.push_back({"attribute", absl::StrCat(name, "=", value), attribute_});
    }
    return facts;
  }

  std::vector<Fact> FactsOf(const MaitreRestaurant& restaurant) const override {
    const std::string name = Normal(restaurant.name);
    std::vector<Fact> facts = {{"name", name, name_},
                               {"state", Normal(restaurant.state), place_},
                               {"city", CityOf(restaurant), place_},
                               {"postal code", Normal(restaurant.postal_code), place_}};
    for (const absl::string_view word : absl::StrSplit(name, ' ', absl::SkipEmpty()))
      facts.push_back({"in name", std::string(word), name_});
    for (const MaitreText category : std::span(restaurant.categories, restaurant.category_count)) {
      facts.push_back({"category", Normal(category), categories_});
    }
    return facts;
  }

  float categories_;
  float name_;
  float place_;
  float attribute_;
  std::vector<std::string> attribute_names_;  // As LooseName gives them.
};

class Chain : public FactExtractor {
 public:
  static sdk::Description Describe() {
    return {
        .name = "chain",
        .kind = MAITRE_EXTRACTOR,
        .help =
            "One column for each restaurant name, so that the branches of a chain share a column.",
        .parameters = {sdk::Integer("words", "0", 0, 100,
                                    "Compare only this many first words of a name; 0 for all."),
                       sdk::Choice("within", "world", "world|state",
                                   "With state, branches in different states are kept apart.")},
        .abilities = MAITRE_IGNORES_RAW_TEXT,
    };
  }

  explicit Chain(const sdk::Settings& settings)
      : words_(settings.Integer("words")), by_state_(settings.Text("within") == "state") {}

 private:
  std::vector<Fact> FactsOf(const MaitreRestaurant& restaurant) const override {
    std::string name = Normal(restaurant.name);
    if (words_ > 0) name = std::string(sdk::FirstWords(name, words_));
    if (by_state_ && !name.empty()) absl::StrAppend(&name, ", ", Normal(restaurant.state));
    return {{"chain", name}};
  }

  size_t words_;
  bool by_state_;
};

class Area : public FactExtractor {
 public:
  static sdk::Description Describe() {
    return {
        .name = "area",
        .kind = MAITRE_EXTRACTOR,
        .help = "One column for each postal code, square, city or state.",
        .parameters = {sdk::Choice("by", "postal_code", "postal_code|square|city|state",
                                   "The kind of area. A missing postal code is replaced by the "
                                   "square, a missing square "
                                   "by the postal code, and both by the city."),
                       sdk::Number("km", "2", 0.01, 1000, "The rough length of a square's side.")},
        .abilities = MAITRE_IGNORES_RAW_TEXT,
    };
  }

  explicit Area(const sdk::Settings& settings)
      : by_(settings.Text("by")), degrees_(settings.Number("km") / kKmPerDegree) {}

 private:
  static constexpr double kKmPerDegree = 100;

  std::vector<Fact> FactsOf(const MaitreRestaurant& restaurant) const override {
    if (by_ == "state") return {{"state", Normal(restaurant.state)}};
    const bool coded = restaurant.postal_code.size > 0;
    if (by_ == "city" || (!coded && !HasCoordinates(restaurant)))
      return {{"city", CityOf(restaurant)}};
    if (coded && (by_ == "postal_code" || !HasCoordinates(restaurant)))
      return {{"postal code", Normal(restaurant.postal_code)}};
    return {{"square", absl::StrCat(std::floor(restaurant.latitude / degrees_), " ",
                                    std::floor(restaurant.longitude / degrees_))}};
  }

  std::string by_;
  double degrees_;
};

class GlobePoint : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "globe_point",
        .kind = MAITRE_EXTRACTOR,
        .help = "A restaurant's x, y and z on a globe of radius 1, or zeros with no coordinates.",
        .abilities = MAITRE_IGNORES_RAW_TEXT,
    };
  }

  // With no coordinates in training there are no columns, which spares the scorers their work.
  void Fit(const sdk::Call& call) override {
    for (const MaitreRow& row : call.rows()) {
      if (HasCoordinates(call.corpus().restaurants[row.restaurant])) columns_ = 3;
    }
  }

  void Apply(const sdk::Call& call) const override {
    const std::span<float> out = call.WriteDense(call.rows().size(), columns_);
    for (size_t row = 0; row < call.rows().size() && columns_ > 0; ++row) {
      const MaitreRestaurant& restaurant = call.corpus().restaurants[call.rows()[row].restaurant];
      if (!HasCoordinates(restaurant)) continue;
      const double north = restaurant.latitude * std::numbers::pi / 180;
      const double east = restaurant.longitude * std::numbers::pi / 180;
      out[3 * row] = std::cos(north) * std::cos(east);
      out[3 * row + 1] = std::cos(north) * std::sin(east);
      out[3 * row + 2] = std::sin(north);
    }
  }

  void Transfer(sdk::State& state) override { state(columns_); }
  std::string ColumnName(uint32_t column) const override { return {"xyz"[column]}; }

 private:
  uint32_t columns_ = 0;
};

}  // namespace

const MaitreComponent* AreaComponent() { return sdk::Export<Area>(); }
const MaitreComponent* ChainComponent() { return sdk::Export<Chain>(); }
const MaitreComponent* MetadataComponent() { return sdk::Export<Metadata>(); }
const MaitreComponent* GlobePointComponent() { return sdk::Export<GlobePoint>(); }

}  // namespace maitre::plugins
