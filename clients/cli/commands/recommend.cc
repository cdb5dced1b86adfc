#include "absl/strings/str_cat.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/failure.h"
#include "clients/cli/input.h"

namespace maitre::cli {
namespace {

// Fills in what a request leaves out. Protobuf's merge would join two lists, so the default's list
// is dropped wherever the request has its own.
void FillIn(v1::RecommendRequest defaults, v1::RecommendRequest& request) {
  if (!request.candidate_ids().empty()) defaults.clear_candidate_ids();
  if (!request.reviews().empty()) defaults.clear_reviews();
  if (!request.filter().categories().empty()) defaults.mutable_filter()->clear_categories();
  if (!request.filter().attributes().empty()) defaults.mutable_filter()->clear_attributes();
  if (request.filter().has_near()) defaults.mutable_filter()->clear_near();
  defaults.MergeFrom(request);
  request = std::move(defaults);
}

void RecommendForEach(const Client& client, const Console& console,
                      const RecommendOptions& options) {
  Input input(*options.requests_file);
  std::vector<int> line_numbers;  // The line of each request that was sent.
  size_t answered = 0;
  const auto produce = [&](Client::Send<v1::RecommendRequest> send) {
    while (const std::optional<std::string> line = input.ReadLine()) {
      v1::RecommendRequest request;
      ParseJson(*line, input.Where(input.line_number()), request);
      FillIn(options.request, request);
      line_numbers.push_back(input.line_number());
      if (!send(request)) return;
    }
  };
  try {
    client.BatchRecommend(produce, [&](const v1::RecommendResponse& list) {
      if (answered++ > 0) console.Say("");
      console.Show(list);
    });
  } catch (const Failure& failure) {
    if (answered >= line_numbers.size() || failure.code() == ExitCode::kUnreachable) throw;
    throw Failure(failure.code(),
                  absl::StrCat(input.Where(line_numbers[answered]), ": ", failure.what()));
  }
}

}  // namespace

void Recommend(const Client& client, const Console& console, const RecommendOptions& options) {
  const bool names_person =
      !options.request.user_id().empty() || !options.request.reviews().empty();
  if (names_person == options.requests_file.has_value()) {
    throw Failure(ExitCode::kBadInput,
                  "recommend takes one of: USER_ID or --requests FILE; a newcomer can give "
                  "--rated instead");
  }
  if (options.requests_file) return RecommendForEach(client, console, options);
  const auto list = client.Call<v1::RecommendResponse>(options.request);
  console.Show(list);
  const v1::RestaurantFilter& filter = options.request.filter();
  const bool wants_closures = !filter.hours_model().empty() && !filter.listed_hours_only();
  if (wants_closures && !console.json() && !list.recommendations().empty() && !HasClosures(list)) {
    Note(
        "The model of hours cannot tell whether these have closed for good. It learns that from "
        "businesses that are marked as closed.");
  }
}

}  // namespace maitre::cli
