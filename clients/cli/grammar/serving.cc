// The commands that ask a model for hours or recommendations.
#include <tuple>

#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "api/days.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/failure.h"
#include "clients/cli/grammar/command.h"
#include "clients/cli/input.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

template <typename Request>
void AddMinRevision(const Command& command, Request& request) {
  command
      .Value("--min-revision", "N", request, &Request::set_min_revision,
             "Answer from this revision of the dataset or a later one")
      .Positive();
}

// The options that `hours` and `audit` share.
void AddInference(const Command& command, auto& request) {
  v1::HoursOptions& options = *request.mutable_options();
  command.Value("--model", "M", *request.mutable_model(),
                "The model: NAME, NAME@VERSION or NAME@ALIAS; by default hours");
  command.Value("--dataset", "D", *request.mutable_dataset(),
                "The dataset to read; by default the one that the model learned from");
  AddMinRevision(command, request);
  const auto add_share = [&](const char* name, auto set, const char* help) {
    const auto read = [&options, name, set](const std::string& text) {
      const std::optional<float> share = ParseShare(text);
      if (!share) RejectValue(name, "give a share such as 5% or 0.05");
      (options.*set)(*share);
    };
    command.OnValue(name, "SHARE", read, help);
  };
  add_share("--false-open", &v1::HoursOptions::set_false_open_budget,
            "Call at most this share of closed hours open: 5% or 0.05");
  add_share("--min-confidence", &v1::HoursOptions::set_min_confidence,
            "Withhold a restaurant's hours if less than this share of its week is expected to be "
            "right: 90% or 0.9");
  add_share("--min-day-probability", &v1::HoursOptions::set_min_day_probability,
            "Withhold each day that has less than this chance of being right within 30 minutes: "
            "70% or 0.7");
  command.Flag(
      "--evidence", [&options] { options.set_evidence(true); },
      "Quote the reviews that speak for the hours, and those against them");
}

void AddDescription(const Command& command, v1::Business& business) {
  for (const Option option :
       {command.Value("--name", "TEXT", *business.mutable_name(), "The restaurant's name"),
        command.Value("--city", "TEXT", *business.mutable_city(), "The restaurant's city"),
        command.Value("--state", "TEXT", *business.mutable_state(), "Its state, such as AZ"),
        command.Value("--category", "TEXT", *business.mutable_categories(),
                      "Its categories, such as Pizza")}) {
    option.Needs("--text");
  }
}

void AddHours(const Command& root) {
  auto& options = root.NewOptions<HoursOptions>();
  const Command command = root.Add("hours", "Infer when restaurants are open", options, Hours);
  command.Value("BUSINESS_ID", "", *options.request.mutable_business_ids(),
                "One id prints the week in full; several print a line each");
  command.Flag("--all", options.all, "Infer the hours of every restaurant");
  command.Flag("--missing", options.missing,
               "Infer them for restaurants that have reviews but list no hours");
  command.Value("--text", "FILE", options.text_file,
                "Infer them from one restaurant's reviews, one a line, in FILE or -");
  command
      .Value("--records", "FILE", options.record_files,
             "Infer them from files of businesses and reviews, without storing those")
      .Repeated();
  AddInference(command, options.request);
  command.Value("--known", "HOURS", *options.request.mutable_known_opening_hours(),
                "Days that you know, which also inform the others: 'Mo 11:00-22:00; Su off'");
  const auto set_format = [&options](const std::string& word) {
    options.format = word == "osm"   ? HoursFormat::kOsm
                     : word == "csv" ? HoursFormat::kCsv
                                     : HoursFormat::kSchemaOrg;
    options.request.mutable_options()->set_place(options.format == HoursFormat::kSchemaOrg);
  };
  command.Choice("--format", {"osm", "schema.org", "csv"}, set_format,
                 "Print the hours in this format");
  AddDescription(command, options.described);
}

void AddAudit(const Command& root) {
  auto& options = root.NewOptions<AuditOptions>();
  const Command command =
      root.Add("audit", "Rank the listed hours that are most likely wrong", options, Audit);
  AddInference(command, options.request);
  command
      .Value("--limit", "N", options.request, &v1::AuditHoursRequest::set_limit,
             "The most to list; by default 50")
      .Positive();
  const auto set_region = [&options](const std::string& place) {
    if (place.empty()) RejectValue("--new-region", "give a city, a state or both");
    options.request.set_new_region(place);
  };
  command.OnValue("--new-region", "PLACE", set_region,
                  "List whom to call first to teach the model a new city or state");
  command.Flag("--csv", options.csv, "Print a sheet in which to fill in verdicts");

  auto& verdicts = root.NewOptions<VerdictOptions>();
  const Command import =
      command.Add("import", "Store the verdicts from a filled-in sheet", verdicts, ImportVerdicts);
  import.Argument("DATASET", verdicts.dataset, "The dataset that was audited");
  import.Value("SHEET", "FILE", verdicts.file, "A sheet from `maitre audit --csv`, or -")
      .Required();
}

// `when` is "DAY HH:MM", "now" or an RFC 3339 instant.
void SetOpenAt(const std::string& when, v1::RestaurantFilter& filter) {
  const std::vector<std::string> words = absl::StrSplit(when, ' ');
  if (const std::optional<v1::Day> day = ParseDay(words.front()); day && words.size() == 2) {
    filter.mutable_open_at_local_time()->set_day(*day);
    filter.mutable_open_at_local_time()->set_clock(words.back());
    return;
  }
  absl::Time instant = absl::Now();
  if (when != "now" && !absl::ParseTime(absl::RFC3339_full, when, &instant, nullptr))
    throw Failure::Expected("a time such as \"Fri 19:30\", 2030-05-17T19:30:00-07:00 or now", when);
  filter.mutable_open_at_instant()->set_seconds(absl::ToUnixSeconds(instant));
}

void AddRating(const std::string& rating, v1::RecommendRequest& request) {
  const size_t sign = rating.rfind('=');
  if (sign == std::string::npos) throw Failure::Expected("ID=STARS, ID=up or ID=down", rating);
  v1::Review& review = *request.add_reviews();
  review.set_business_id(rating.substr(0, sign));
  review.set_stars(ParseStars(rating.substr(sign + 1)));
}

void AddFilters(const Command& command, v1::RestaurantFilter& filter) {
  const auto set_near = [&filter](const std::vector<double>& circle) {
    filter.mutable_near()->set_latitude(circle.at(0));
    filter.mutable_near()->set_longitude(circle.at(1));
    filter.mutable_near()->set_radius_km(circle.at(2));
  };
  command.Value("--city", "NAME", *filter.mutable_city(), "Only restaurants in this city");
  command
      .Value("--category", "NAME", *filter.mutable_categories(),
             "Only restaurants in one of these categories")
      .Repeated();
  const auto add_attribute = [&filter](const std::string& text) {
    v1::RestaurantFilter::Attribute& attribute = *filter.add_attributes();
    std::tie(*attribute.mutable_name(), *attribute.mutable_value()) = SplitAttribute(text);
  };
  command
      .OnEach("--attribute", "NAME=VALUE", add_attribute,
              "Only restaurants with this attribute; repeat a name to allow several values")
      .Repeated();
  command
      .OnValue<std::vector<double>>("--near", "LAT,LON,KM", set_near,
                                    "Only restaurants within KM kilometres of this point")
      .WithCommas(3);
  command.Value("--exclude", "ID", *filter.mutable_excluded_ids(), "Leave out this restaurant")
      .Repeated();
  command.Flag(
      "--one-per-chain", [&] { filter.set_one_per_chain(true); },
      "List only the best branch of each chain");
  command.OnValue(
      "--open", "TIME", [&](auto& when) { SetOpenAt(when, filter); },
      "Only restaurants open at this time: \"Fri 19:30\", now or RFC 3339");
  command.Value("--hours-model", "M", *filter.mutable_hours_model(),
                "The model of hours for --open and --closures; by default hours");
  const Option listed = command.Flag(
      "--listed-hours", [&] { filter.set_listed_hours_only(true); },
      "For --open: use only listed hours, and infer none");
  // The server judges closures for a request that names a model of hours.
  const auto name_model = [&filter] {
    if (filter.hours_model().empty()) filter.set_hours_model("hours");
  };
  command.Flag("--closures", name_model, "Give each restaurant's chance of having closed for good")
      .Excludes(listed);
}

}  // namespace

void AddHoursCommands(const Command& root) {
  AddHours(root);
  AddAudit(root);
}

void AddTasteCommands(const Command& root) {
  using Request = v1::RecommendRequest;
  auto& options = root.NewOptions<RecommendOptions>();
  Request& request = options.request;
  const Command command =
      root.Add("recommend", "Suggest where a person will like to eat", options, Recommend);
  command.Value("USER_ID", "", *request.mutable_user_id(), "The user's id, as it was imported");
  command.Value("--requests", "FILE", options.requests_file,
                "Answer many requests, one JSON object a line, from FILE or -");
  command.Value("--model", "M", *request.mutable_model(),
                "The model: NAME, NAME@VERSION or NAME@ALIAS; by default taste");
  AddMinRevision(command, request);
  command
      .Value("--limit", "N", request, &Request::set_limit,
             "The most to list; by default 10, or all the candidates")
      .Positive();
  auto& ids = *request.mutable_candidate_ids();
  command.Value("--candidate", "ID", ids, "Rank only this restaurant; may be repeated").Repeated();
  command.Value("--candidates", "ID", ids, "Rank only these, separated by spaces or commas")
      .WithCommas();
  command
      .OnEach(
          "--rated", "ID=STARS", [&](auto& text) { AddRating(text, request); },
          "Use this rating without storing it: 1 to 5, up or down")
      .Repeated();
  command.Flag(
      "--reasons", [&] { request.set_reasons(true); }, "Explain each recommendation");
  command.Value("--min-chance", "P", request, &Request::set_min_like_probability,
                "Only restaurants with at least this chance of being liked, from 0 to 1");
  AddFilters(command, *request.mutable_filter());
}

}  // namespace maitre::cli
