#include "clients/cli/render/answers.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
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
    return absl::StrCat("No ratings by ", user,
                        " are known, so this list is what is popular and well liked.");
  }
  return absl::StrCat("For ", user, ", from ", Count(list.rating_count(), "rating"), ":");
}

std::string Categories(const v1::Recommendation& restaurant) {
  std::vector<std::string> telling(restaurant.categories().begin(), restaurant.categories().end());
  std::erase(telling, "Restaurants");
  return absl::StrJoin(telling, ", ");
}

}  // namespace

std::string Render(const v1::RecommendResponse& list) {
  Table table({{"#", Table::kRight},
               {"RESTAURANT"},
               {"LIKE", Table::kRight},
               {"CITY"},
               {"CATEGORIES"},
               {"ID"}});
  int rank = 0;
  for (const v1::Recommendation& restaurant : list.recommendations()) {
    table.Add({Count(++rank), Truncate(restaurant.name(), kNameWidth),
               Percent(restaurant.like_probability()), Truncate(restaurant.city(), kCityWidth),
               Truncate(Categories(restaurant), kCategoriesWidth), restaurant.business_id()});
  }
  const std::string body =
      rank == 0 ? "No restaurant is left to recommend.\n"
                : table.Render() +
                      "\nLIKE is the chance of four or five stars. The order also weighs the "
                      "chance of going.\n";
  return absl::StrCat(Heading(list), "\n\n", body, "From ", Describe(list.provenance()), ".\n");
}

std::string Describe(const v1::Provenance& provenance) {
  std::string text = absl::StrCat("model ", provenance.model(), "@", provenance.model_version());
  if (!provenance.dataset().empty()) {
    absl::StrAppend(&text, ", dataset ", provenance.dataset(), " revision ", provenance.revision());
  }
  return text;
}

}  // namespace maitre::cli
