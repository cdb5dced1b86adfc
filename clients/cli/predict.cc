#include "absl/strings/str_cat.h"
#include "clients/cli/commands.h"
#include "clients/cli/failure.h"
#include "clients/cli/input.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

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

void Recommend(const Client& client, const Console& console, const RecommendOptions& options) {
  if (options.requests_file) return RecommendForEach(client, console, options);
  v1::RecommendRequest request;
  FillIn(options, request);
  console.Show(client.Recommend(request));
}

}  // namespace maitre::cli
