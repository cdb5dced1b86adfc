#include "absl/strings/str_cat.h"
#include "api/cell_guard.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/exports/day_columns.h"
#include "clients/cli/exports/hours_formats.h"
#include "clients/cli/exports/spreadsheet.h"
#include "clients/cli/render/days.h"

namespace maitre::cli {
namespace {

std::string Number(float value) { return absl::StrCat(value); }

std::string ReviewsHeader() {
  return CsvLine({"review_id", "user_id", "business_id", "stars", "part", "candidate",
                  "like_probability", "recommended", "vote_share", "pipeline"});
}

// One CSV line for each prediction. A review that was withheld but not tested gets a single line.
std::string Lines(const v1::HeldOutReview& review) {
  const auto line = [&](const char* part, std::vector<std::string> cells) {
    cells.insert(cells.begin(), {GuardNumber(review.review_id()), GuardNumber(review.user_id()),
                                 GuardNumber(review.business_id()),
                                 review.has_stars() ? Number(review.stars()) : "", part});
    return CsvLine(cells);
  };
  if (review.predictions().empty()) return line("withheld", {"", "", "", "", ""});
  std::string lines;
  for (const v1::HeldOutReview::Prediction& each : review.predictions()) {
    lines += line(
        "test", {each.candidate(), Number(each.like_probability()), each.recommended() ? "1" : "0",
                 each.has_vote_share() ? Number(each.vote_share()) : "", each.pipeline()});
  }
  return lines;
}

std::string RestaurantsHeader() {
  std::vector<std::string> cells = {"business_id",  "fold",      "reviews_read",
                                    "listed_hours", "candidate", "predicted_hours",
                                    "error"};
  for (int day = 0; day < kDays; ++day) AppendEstimateHeader(day, cells);
  return CsvLine(cells);
}

// One CSV line for each prediction.
std::string Lines(const v1::HeldOutRestaurant& restaurant) {
  std::string lines;
  for (const v1::HeldOutRestaurant::Prediction& each : restaurant.predictions()) {
    std::vector<std::string> cells = {GuardNumber(restaurant.business_id()),
                                      absl::StrCat(restaurant.fold()),
                                      absl::StrCat(restaurant.review_count()),
                                      HoursCell(restaurant.listed_opening_hours()),
                                      each.candidate(),
                                      HoursCell(each.opening_hours()),
                                      Number(each.error())};
    for (int day = 0; day < kDays; ++day) AppendEstimate(each.days(), day, Number, cells);
    lines += CsvLine(cells);
  }
  return lines;
}

}  // namespace

void ExportEvaluation(const Client& client, const Console& console,
                      const v1::ExportEvaluationRequest& request) {
  bool needs_header = !console.json();
  client.Stream<v1::ExportEvaluationResponse>(request, [&](const auto& batch) {
    std::string text;
    if (std::exchange(needs_header, false))
      text = batch.restaurants().empty() ? ReviewsHeader() : RestaurantsHeader();
    const auto add = [&](const auto& items) {
      for (const auto& item : items) text += console.json() ? JsonLine(item) : Lines(item);
    };
    add(batch.reviews());
    add(batch.restaurants());
    Write(text);
  });
}

}  // namespace maitre::cli
