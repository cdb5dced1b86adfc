#include "clients/cli/render/answers.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

constexpr int kNameWidth = 28;
constexpr int kCityWidth = 16;
constexpr int kCategoriesWidth = 26;

std::string Heading(const v1::RecommendResponse& list) {
  const std::string user = list.user_id().empty() ? "this person" : Printable(list.user_id());
  if (list.basis() == v1::RecommendResponse::POPULARITY) {
    return absl::StrCat("Nothing tells the model what ", user,
                        " likes, so this list is what is popular",
                        list.no_like_probability() ? "." : " and well liked.");
  }
  if (list.basis() == v1::RecommendResponse::OWN_CLASSIFIER)
    return absl::StrCat("For ", user, ", by a classifier of their own reviews:");
  if (list.basis() == v1::RecommendResponse::NO_OWN_CLASSIFIER) {
    return absl::StrCat("The model has no classifier for ", user, ", so it falls back on their ",
                        Count(list.rating_count(), "rating"), ":");
  }
  std::vector<std::string> sources;
  if (list.rating_count() > 0 || list.event_count() == 0)
    sources.push_back(Count(list.rating_count(), "rating"));
  if (list.event_count() > 0) sources.push_back(Count(list.event_count(), "event"));
  return absl::StrCat("For ", user, ", from ", absl::StrJoin(sources, " and "), ":");
}

std::string OrderNote(const v1::RecommendResponse& list) {
  if (list.basis() == v1::RecommendResponse::NO_OWN_CLASSIFIER) return "";
  return list.basis() == v1::RecommendResponse::OWN_CLASSIFIER
             ? " The order is by the share of reviews classed as good."
             : " The order also weighs the chance of going.";
}

std::string Legend(const v1::RecommendResponse& list) {
  return list.no_like_probability() ? "The order is by the chance of going. The model had too few "
                                      "likes or dislikes to give a chance of liking."
                                    : "LIKE is the chance of four or five stars." + OrderNote(list);
}

std::string ClosureCell(const v1::Recommendation& restaurant) {
  if (restaurant.closed_for_good()) return "yes";
  if (!restaurant.has_closed_for_good_probability()) return "?";
  return Chance(restaurant.closed_for_good_probability());
}

std::string Categories(const v1::Recommendation& restaurant) {
  std::vector<std::string> names(restaurant.categories().begin(), restaurant.categories().end());
  std::erase(names, "Restaurants");
  return absl::StrJoin(names, ", ");
}

// The filter's findings and the reasons, a line for each.
std::vector<std::string> Details(const v1::Recommendation& restaurant) {
  std::vector<std::string> lines;
  if (restaurant.closed_for_good()) lines.emplace_back("Closed for good.");
  if (restaurant.never_open()) lines.emplace_back("Its listing says that it is never open.");
  if (restaurant.has_distance_km())
    lines.push_back(absl::StrFormat("%.1f km away.", restaurant.distance_km()));
  if (restaurant.hours() == v1::Recommendation::INFERRED)
    lines.emplace_back("Probably open then: its hours are inferred from reviews.");
  const v1::Reasons& reasons = restaurant.reasons();
  std::vector<std::string> names;
  for (const v1::Reasons::Similar& similar : reasons.similar())
    names.push_back(similar.name().empty() ? similar.business_id() : similar.name());
  if (!names.empty()) lines.push_back("Like these favourites: " + absl::StrJoin(names, "; "));
  std::vector<std::string> shared(reasons.shared_categories().begin(),
                                  reasons.shared_categories().end());
  shared.insert(shared.end(), reasons.shared_words().begin(), reasons.shared_words().end());
  if (!shared.empty()) lines.push_back("In common: " + absl::StrJoin(shared, ", "));
  if (!reasons.quote().empty())
    lines.push_back(absl::StrCat("\"", reasons.quote(), "\" [", reasons.quote_review_id(), "]"));
  return lines;
}

// A rendered table of the list, with each restaurant's details under its row.
std::string WithDetails(const std::string& table, const v1::RecommendResponse& list) {
  std::string text;
  int row = -1;  // The heading.
  for (const absl::string_view line : absl::StrSplit(table, '\n', absl::SkipEmpty())) {
    absl::StrAppend(&text, line, "\n");
    if (row >= 0 && row < list.recommendations_size()) {
      for (const std::string& detail : Details(list.recommendations(row)))
        absl::StrAppend(&text, "      ", Printable(detail), "\n");
    }
    ++row;
  }
  return text;
}

std::string Caveats(const v1::RecommendResponse& list) {
  std::string lines =
      HasClosures(list) ? "CLOSED is the chance that it has closed for good.\n" : "";
  for (const v1::RecommendResponse::Unmatched& each : list.unmatched())
    absl::StrAppend(&lines, Printable(each.message()), "\n");
  const auto add = [&](int count, absl::string_view lack) {
    if (count > 0)
      absl::StrAppend(&lines, "Left out ", Count(count, "restaurant"), " with no ", lack, ".\n");
  };
  add(list.unjudged().no_coordinates(), "coordinates");
  add(list.unjudged().no_time_zone(), "time zone; a weekday and clock need none");
  add(list.unjudged().no_hours(), "listed hours for then; a model of hours can infer them");
  if (list.has_hours_provenance())
    absl::StrAppend(&lines, "Hours and closures were judged by ", Describe(list.hours_provenance()),
                    ".\n");
  return lines;
}

}  // namespace

std::string Render(const v1::RecommendResponse& list) {
  Table table({{"#", Table::kRight},
               {"RESTAURANT"},
               {"LIKE", Table::kRight},
               {"CLOSED", Table::kRight},
               {"CITY"},
               {"CATEGORIES"},
               {"ID"}});
  int rank = 0;
  for (const v1::Recommendation& restaurant : list.recommendations()) {
    table.Add({Count(++rank), Truncate(restaurant.name(), kNameWidth),
               Percent(restaurant.like_probability()), ClosureCell(restaurant),
               Truncate(restaurant.city(), kCityWidth),
               Truncate(Categories(restaurant), kCategoriesWidth), restaurant.business_id()});
  }
  if (list.no_like_probability()) table.Hide("LIKE");
  if (!HasClosures(list)) table.Hide("CLOSED");
  const std::string body = rank == 0
                               ? "No restaurant is left to recommend.\n"
                               : WithDetails(table.Render(), list) + "\n" + Legend(list) + "\n";
  return absl::StrCat(Heading(list), "\n\n", body, Caveats(list), "From ",
                      Describe(list.provenance()), ".\n");
}

bool HasClosures(const v1::RecommendResponse& list) {
  return std::ranges::any_of(list.recommendations(),
                             &v1::Recommendation::has_closed_for_good_probability);
}

std::string Describe(const v1::Provenance& provenance) {
  std::string text = absl::StrCat("model ", provenance.model(), "@", provenance.model_version());
  if (!provenance.dataset().empty()) {
    absl::StrAppend(&text, ", dataset ", provenance.dataset(), " revision ", provenance.revision());
  }
  return text;
}

}  // namespace maitre::cli
