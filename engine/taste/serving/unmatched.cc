#include "engine/taste/serving/unmatched.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/quoted.h"
#include "base/status.h"
#include "engine/taste/serving/filter.h"
#include "engine/taste/serving/suggestions.h"

namespace maitre {
namespace {

using Unmatched = v1::RecommendResponse::Unmatched;

// Each search for suggestions reads all of a facet's values, so later unknown values get none.
constexpr int kMostSearches = 5;
// An attribute with more values than this holds ids, links or notes, and none is suggested.
constexpr size_t kMostAttributeValues = 1000;
constexpr size_t kLongestEcho = 200;

// The start of a text of the request, cut between characters.
std::string Echo(const std::string& text) {
  size_t size = std::min(text.size(), kLongestEcho);
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
  return text.substr(0, size);
}

std::vector<std::string> NearestValues(const Facet& facet, const std::string& unknown,
                                       Suggestions::Reach reach) {
  Suggestions suggestions(facet.Key(unknown), reach);
  for (const auto& [key, value] : facet.values())
    suggestions.Consider(key, value.spelling, value.restaurant_count);
  return suggestions.Best();
}

class UnknownValues {
 public:
  UnknownValues(const Facets& facets, v1::RecommendResponse& response)
      : facets_(facets), response_(response) {}

  void CheckName(Unmatched::Part part, const Facet& facet, const std::string& name,
                 absl::string_view predicate) {
    if (facet.values().contains(facet.Key(name))) return;
    Add(part, absl::StrCat(predicate, " ", Quoted(name)), "", name,
        [&] { return NearestValues(facet, name, Suggestions::kSlipsAndParts); });
  }

  void CheckAttribute(const std::string& name, const std::string& value) {
    const auto found = facets_.attributes().find(NameKey(name));
    if (found == facets_.attributes().end()) {
      return Add(Unmatched::ATTRIBUTES, "has the attribute " + Quoted(name), name, "",
                 [&] { return NearestAttributes(name); });
    }
    const Facet& facet = *found->second.facet;
    if (facet.values().contains(facet.Key(value))) return;
    Add(Unmatched::ATTRIBUTES,
        absl::StrCat("has the value ", Quoted(value), " for the attribute ", Quoted(name)), name,
        value, [&] {
          return facet.values().size() > kMostAttributeValues
                     ? std::vector<std::string>()
                     : NearestValues(facet, value, Suggestions::kSlips);
        });
  }

 private:
  std::vector<std::string> NearestAttributes(const std::string& unknown) const {
    Suggestions suggestions(NameKey(unknown), Suggestions::kSlips);
    for (const auto& [key, named] : facets_.attributes())
      suggestions.Consider(key, named.name, named.facet->entry_count());
    return suggestions.Best();
  }

  void Add(Unmatched::Part part, const std::string& predicate, const std::string& attribute,
           const std::string& value, const auto& suggest) {
    if (!said_.insert(predicate).second) return;
    Unmatched& unmatched = *response_.add_unmatched();
    unmatched.set_part(part);
    unmatched.set_attribute(Echo(attribute));
    unmatched.set_value(Echo(value));
    std::string message = absl::StrCat("No restaurant ", predicate, ".");
    std::vector<std::string> quoted;
    if (response_.unmatched_size() <= kMostSearches) {
      for (const std::string& suggestion : suggest()) {
        unmatched.add_suggestions(suggestion);
        quoted.push_back(Quoted(suggestion, suggestion.size()));
      }
    }
    if (!quoted.empty())
      absl::StrAppend(&message, " Did you mean ", absl::StrJoin(quoted, " or "), "?");
    unmatched.set_message(message);
  }

  const Facets& facets_;
  v1::RecommendResponse& response_;
  absl::flat_hash_set<std::string> said_;
};

struct PartWords {
  Unmatched::Part part;
  const char* predicate;  // What no restaurant does, if this part leaves none.
  const char* modifier;   // What those are that it leaves.
};

// In the order in which they are applied.
constexpr PartWords kParts[] = {
    {Unmatched::CITY, "is in that city", " in that city"},
    {Unmatched::NEAR, "is within that distance", " within that distance"},
    {Unmatched::CATEGORIES, "has any of those categories", " of those categories"},
    {Unmatched::ATTRIBUTES, "has those attributes", " with those attributes"},
    {Unmatched::OPEN, "is known to be open then", ""},
};

// Copies one part of a filter, and returns whether it is set.
bool CopyPart(Unmatched::Part part, const v1::RestaurantFilter& from, v1::RestaurantFilter& to) {
  switch (part) {
    case Unmatched::CITY:
      to.set_city(from.city());
      return !from.city().empty();
    case Unmatched::NEAR:
      if (from.has_near()) *to.mutable_near() = from.near();
      return from.has_near();
    case Unmatched::CATEGORIES:
      *to.mutable_categories() = from.categories();
      return !from.categories().empty();
    case Unmatched::ATTRIBUTES:
      *to.mutable_attributes() = from.attributes();
      return !from.attributes().empty();
    default:
      if (from.has_open_at_instant()) *to.mutable_open_at_instant() = from.open_at_instant();
      if (from.has_open_at_local_time())
        *to.mutable_open_at_local_time() = from.open_at_local_time();
      return from.open_case() != v1::RestaurantFilter::OPEN_NOT_SET;
  }
}

absl::StatusOr<bool> AnyPasses(const ServingIndex& index, const v1::RestaurantFilter& asked,
                               Candidates candidates, bool unlisted_may_be_open) {
  ASSIGN_OR_RETURN(const Filter filter, Filter::Check(asked));
  const uint32_t count = index.catalogue().size;
  const std::vector<bool> have_attributes = index.facets().WhichHaveAttributes(asked, count);
  const auto passes = [&](uint32_t restaurant) {
    if (!have_attributes[restaurant] || filter.RulesOut(index.summary(restaurant))) return false;
    const Filter::Verdict verdict = filter.Judge(*index.listing(restaurant));
    return verdict == Filter::Verdict::kPasses ||
           (verdict == Filter::Verdict::kNoHours && unlisted_may_be_open);
  };
  if (candidates) return std::ranges::any_of(*candidates, passes);
  for (uint32_t i = 0; i < count; ++i) {
    if (index.summary(i).in_business && passes(i)) return true;
  }
  return false;
}

}  // namespace

void AddUnknownValues(const Facets& facets, const v1::RestaurantFilter& filter,
                      v1::RecommendResponse& response) {
  UnknownValues unknown(facets, response);
  if (!filter.city().empty())
    unknown.CheckName(Unmatched::CITY, facets.cities(), filter.city(), "is in the city");
  for (const std::string& category : filter.categories())
    unknown.CheckName(Unmatched::CATEGORIES, facets.categories(), category, "has the category");
  for (const v1::RestaurantFilter::Attribute& each : filter.attributes())
    unknown.CheckAttribute(each.name(), each.value());
}

absl::Status AddEmptyingPart(const ServingIndex& index, const v1::RestaurantFilter& filter,
                             Candidates candidates, bool unlisted_may_be_open,
                             v1::RecommendResponse& response) {
  v1::RestaurantFilter so_far;
  std::string modifiers;
  for (const PartWords& words : kParts) {
    if (!CopyPart(words.part, filter, so_far)) continue;
    ASSIGN_OR_RETURN(const bool any, AnyPasses(index, so_far, candidates, unlisted_may_be_open));
    if (any) {
      modifiers += words.modifier;
      continue;
    }
    if (std::ranges::count(response.unmatched(), words.part, &Unmatched::part) > 0) break;
    if (modifiers.empty() && !candidates) modifiers = " in business";
    Unmatched& unmatched = *response.add_unmatched();
    unmatched.set_part(words.part);
    unmatched.set_message(absl::StrCat(candidates ? "No candidate" : "No restaurant", modifiers,
                                       " ", words.predicate, "."));
    break;
  }
  return absl::OkStatus();
}

}  // namespace maitre
