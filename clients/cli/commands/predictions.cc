#include "absl/strings/str_cat.h"
#include "api/cell_guard.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/exports/spreadsheet.h"

namespace maitre::cli {
namespace {

// One CSV line for each prediction. A review that was withheld but not tested gets a single line.
std::string Lines(const v1::HeldOutReview& review) {
  const auto line = [&](const char* part, std::vector<std::string> cells) {
    cells.insert(cells.begin(), {GuardNumber(review.review_id()), GuardNumber(review.user_id()),
                                 GuardNumber(review.business_id()),
                                 review.has_stars() ? absl::StrCat(review.stars()) : "", part});
    return CsvLine(cells);
  };
  if (review.predictions().empty()) return line("withheld", {"", "", "", "", ""});
  std::string lines;
  for (const v1::HeldOutReview::Prediction& each : review.predictions()) {
    lines += line(
        "test",
        {each.candidate(), absl::StrCat(each.like_probability()), each.recommended() ? "1" : "0",
         each.has_vote_share() ? absl::StrCat(each.vote_share()) : "", each.pipeline()});
  }
  return lines;
}

}  // namespace

void ExportEvaluation(const Client& client, const Console& console,
                      const v1::ExportEvaluationRequest& request) {
  std::string heading =
      CsvLine({"review_id", "user_id", "business_id", "stars", "part", "candidate",
               "like_probability", "recommended", "vote_share", "pipeline"});
  client.Stream<v1::ExportEvaluationResponse>(request, [&](const auto& batch) {
    std::string text = console.json() ? "" : std::exchange(heading, "");
    for (const v1::HeldOutReview& review : batch.reviews())
      text += console.json() ? JsonLine(review) : Lines(review);
    Write(text);
  });
}

}  // namespace maitre::cli
