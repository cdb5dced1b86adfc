// Asking for recommendations, and the small writes that change them.
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "api/days.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/failure.h"
#include "clients/cli/input.h"

namespace maitre::cli {
namespace {

Failure Expected(absl::string_view form, absl::string_view given) {
  return {ExitCode::kBadInput, absl::StrCat("expected ", form, ", not \"", given, "\"")};
}

float StarsOf(const std::string& word) {
  if (word == "up") return 5;
  if (word == "down") return 1;
  float stars = 0;
  if (!absl::SimpleAtof(word, &stars)) throw Expected("1 to 5 stars, up or down", word);
  return stars;
}

void SetOpen(const std::string& when, v1::RestaurantFilter& filter) {
  const std::vector<std::string> words = absl::StrSplit(when, ' ');
  if (const std::optional<v1::Day> day = ParseDay(words.front()); day && words.size() == 2) {
    filter.mutable_open_at_local_time()->set_day(*day);
    filter.mutable_open_at_local_time()->set_clock(words.back());
    return;
  }
  absl::Time instant = absl::Now();
  if (when != "now" && !absl::ParseTime(absl::RFC3339_full, when, &instant, nullptr))
    throw Expected("a time such as \"Fri 19:30\", 2030-05-17T19:30:00-07:00 or now", when);
  filter.mutable_open_at_instant()->set_seconds(absl::ToUnixSeconds(instant));
}

v1::RestaurantFilter FilterOf(const RecommendOptions& options) {
  v1::RestaurantFilter filter;
  filter.set_city(options.city);
  filter.mutable_categories()->Assign(options.categories.begin(), options.categories.end());
  filter.mutable_excluded_ids()->Assign(options.excluded_ids.begin(), options.excluded_ids.end());
  filter.set_one_per_chain(options.one_per_chain);
  filter.set_hours_model(options.hours_model);
  filter.set_listed_hours_only(options.listed_hours);
  if (options.open) SetOpen(*options.open, filter);
  if (!options.near.empty()) {
    filter.mutable_near()->set_latitude(options.near.at(0));
    filter.mutable_near()->set_longitude(options.near.at(1));
    filter.mutable_near()->set_radius_km(options.near.at(2));
  }
  return filter;
}

v1::RecommendRequest RequestOf(const RecommendOptions& options) {
  v1::RecommendRequest request;
  request.set_model(options.model);
  request.set_user_id(options.user_id);
  request.set_limit(options.limit);
  request.set_min_revision(options.min_revision);
  request.mutable_candidate_ids()->Assign(options.candidate_ids.begin(),
                                          options.candidate_ids.end());
  request.set_min_like_probability(options.min_chance);
  request.set_reasons(options.reasons);
  *request.mutable_filter() = FilterOf(options);
  for (const std::string& rating : options.ratings) {
    const size_t sign = rating.rfind('=');
    if (sign == std::string::npos) throw Expected("ID=STARS, ID=up or ID=down", rating);
    v1::Review& review = *request.add_reviews();
    review.set_business_id(rating.substr(0, sign));
    review.set_stars(StarsOf(rating.substr(sign + 1)));
  }
  return request;
}

// A request's own lists take the place of those in the defaults, where merging would join them.
void FillIn(v1::RecommendRequest defaults, v1::RecommendRequest& request) {
  if (!request.candidate_ids().empty()) defaults.clear_candidate_ids();
  if (!request.reviews().empty()) defaults.clear_reviews();
  if (!request.filter().categories().empty()) defaults.mutable_filter()->clear_categories();
  if (request.filter().has_near()) defaults.mutable_filter()->clear_near();
  defaults.MergeFrom(request);
  request = std::move(defaults);
}

void RecommendForEach(const Client& client, const Console& console,
                      const RecommendOptions& options) {
  const v1::RecommendRequest defaults = RequestOf(options);
  Input input(*options.requests_file);
  std::vector<int> line_numbers;  // Of the requests that were sent.
  size_t answered = 0;
  const auto produce = [&](Client::Send<v1::RecommendRequest> send) {
    while (const std::optional<std::string> line = input.ReadLine()) {
      v1::RecommendRequest request;
      ParseJson(*line, input.Where(input.line_number()), request);
      FillIn(defaults, request);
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

v1::Interval IntervalOf(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, absl::ByAnyChar(" -"));
  const std::optional<v1::Day> day = ParseDay(parts.front());
  if (!day || parts.size() != 3) throw Expected("hours such as \"Fri 17:30-02:00\"", text);
  v1::Interval interval;
  interval.set_day(*day);
  interval.set_opens(parts[1]);
  interval.set_closes(parts[2]);
  return interval;
}

}  // namespace

void Recommend(const Client& client, const Console& console, const RecommendOptions& options) {
  if (options.requests_file) return RecommendForEach(client, console, options);
  console.Show(client.Recommend(RequestOf(options)));
}

void AddReview(const Client& client, const Console& console, const ReviewOptions& options) {
  v1::AddReviewsRequest request;
  request.set_dataset(options.dataset);
  v1::Review& review = *request.add_reviews();
  review.set_review_id(options.review_id);
  review.set_user_id(options.user_id);
  review.set_business_id(options.business_id);
  review.set_text(options.text);
  if (options.stars) review.set_stars(StarsOf(*options.stars));
  console.Show(client.AddReviews(request));
}

void UpdateBusiness(const Client& client, const Console& console, const UpdateOptions& options) {
  v1::UpdateBusinessRequest request;
  request.set_dataset(options.dataset);
  v1::Business& business = *request.mutable_business();
  business.set_business_id(options.business_id);
  business.set_closed_for_good(options.closed);
  business.set_time_zone(options.time_zone.value_or(""));
  for (const std::string& text : options.hours) *business.add_hours() = IntervalOf(text);
  google::protobuf::FieldMask& mask = *request.mutable_update_mask();
  if (options.closed || options.reopened) mask.add_paths("closed_for_good");
  if (options.time_zone) mask.add_paths("time_zone");
  if (!options.hours.empty()) mask.add_paths("hours");
  if (mask.paths().empty()) {
    throw Failure(ExitCode::kBadInput,
                  "update takes some of: --closed, --reopened, --hours or --time-zone");
  }
  console.Show(client.UpdateBusiness(request));
}

}  // namespace maitre::cli
