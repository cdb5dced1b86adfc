#include "absl/strings/str_cat.h"
#include "clients/cli/commands.h"
#include "clients/cli/failure.h"
#include "clients/cli/input.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

void ReadReviews(const std::string& path, v1::PredictHoursRequest& request) {
  Input input(path);
  while (const auto line = input.ReadLine()) request.add_reviews()->set_text(*line);
  if (request.reviews().empty()) {
    throw Failure(ExitCode::kBadInput, input.name() + " is empty; give one review on each line");
  }
}

void OneWeek(const Client& client, const Console& console, const HoursOptions& options) {
  v1::PredictHoursRequest request;
  request.set_model(options.model);
  request.set_dataset(options.dataset);
  if (options.text_file) {
    ReadReviews(*options.text_file, request);
  } else {
    request.set_business_id(options.business_ids.front());
  }
  console.Show(client.PredictHours(request));
}

void ManyWeeks(const Client& client, const Console& console, const HoursOptions& options) {
  v1::BatchPredictHoursRequest request;
  request.set_model(options.model);
  request.set_dataset(options.dataset);
  for (const std::string& id : options.business_ids) request.add_business_ids(id);
  if (options.all) request.set_selection(v1::BatchPredictHoursRequest::ALL);
  if (options.missing) request.set_selection(v1::BatchPredictHoursRequest::MISSING);

  int count = 0;
  v1::Provenance provenance;
  client.BatchPredictHours(request, [&](const v1::PredictHoursResponse& week) {
    Write(console.json() ? JsonLine(week) : RenderLine(week));
    if (++count == 1) provenance = week.provenance();
  });
  if (console.json()) return;
  if (count == 0) {
    return Note(options.missing ? "No open restaurant with reviews lacks hours."
                                : "The dataset has no restaurants.");
  }
  Note(absl::StrCat("Inferred for ", Count(count, "restaurant"), " by ", Describe(provenance),
                    ".\nThe error is the share of the week's hours that is expected to be wrong."));
}

void FillIn(const RecommendOptions& options, v1::RecommendRequest& request) {
  if (request.model().empty()) request.set_model(options.model);
  if (request.user_id().empty()) request.set_user_id(options.user_id);
  if (request.limit() == 0) request.set_limit(options.limit);
  if (request.candidate_ids().empty()) {
    for (const std::string& id : options.candidate_ids) request.add_candidate_ids(id);
  }
}

void RecommendForEach(const Client& client, const Console& console,
                      const RecommendOptions& options) {
  Input input(*options.requests_file);
  std::vector<int> line_numbers;  // Of the requests that were sent.
  size_t answered = 0;
  const auto produce = [&](Client::Send<v1::RecommendRequest> send) {
    while (const std::optional<std::string> line = input.ReadLine()) {
      v1::RecommendRequest request;
      ParseJson(*line, input.Where(input.line_number()), request);
      FillIn(options, request);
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

void Hours(const Client& client, const Console& console, const HoursOptions& options) {
  const bool one = options.text_file || options.business_ids.size() == 1;
  (one ? OneWeek : ManyWeeks)(client, console, options);
}

void Recommend(const Client& client, const Console& console, const RecommendOptions& options) {
  if (options.requests_file) return RecommendForEach(client, console, options);
  v1::RecommendRequest request;
  FillIn(options, request);
  console.Show(client.Recommend(request));
}

}  // namespace maitre::cli
