// The commands that read and write datasets.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/failure.h"
#include "clients/cli/grammar/command.h"
#include "clients/cli/input.h"

namespace maitre::cli {
namespace {

std::vector<std::string> EventKindWords() {
  return {"view", "click", "save", "order", "booking", "visit", "dismissal"};
}

// Returns KIND_UNSPECIFIED if the word names no kind.
v1::Event::Kind EventKindOf(absl::string_view word) {
  v1::Event::Kind kind = v1::Event::KIND_UNSPECIFIED;
  v1::Event::Kind_Parse(absl::AsciiStrToUpper(word), &kind);
  return kind;
}

// Parses "WORD=KIND". The word itself may contain "=".
void NameEvent(const std::string& naming, v1::ImportDatasetRequest::Start& start) {
  const size_t sign = naming.rfind('=');
  const std::string meaning = naming.substr(sign + 1);
  const v1::Event::Kind kind = EventKindOf(meaning);
  if (sign == 0 || sign == std::string::npos ||
      (kind == v1::Event::KIND_UNSPECIFIED && meaning != "ignore") ||
      !start.mutable_event_names()->insert({naming.substr(0, sign), kind}).second) {
    RejectValue(
        "--event-name",
        "give WORD=KIND once for each word, where KIND is view, click, save, order, booking, "
        "visit, dismissal or ignore");
  }
}

void NameColumn(const std::string& mapping, v1::ImportDatasetRequest::Start& start) {
  const std::pair<std::string, std::string> names =
      absl::StrSplit(mapping, absl::MaxSplits('=', 1));
  if (names.second.empty() || !start.mutable_columns()->emplace(names.first, names.second).second) {
    throw Failure(ExitCode::kBadInput,
                  "--column takes FIELD=COLUMN, such as stars=rating, once for each field");
  }
}

void SetScale(const std::string& text, v1::ImportDatasetRequest::Start& start) {
  const std::pair<absl::string_view, absl::string_view> ends =
      absl::StrSplit(text, absl::MaxSplits("..", 1));
  float lowest = 0;
  float highest = 0;
  if (!absl::SimpleAtof(ends.first, &lowest) || !absl::SimpleAtof(ends.second, &highest)) {
    throw Failure(ExitCode::kBadInput, "--scale takes LOWEST..HIGHEST, such as 0..10");
  }
  start.mutable_scale()->set_lowest(lowest);
  start.mutable_scale()->set_highest(highest);
}

void AddImport(const Command& root) {
  auto& options = root.NewOptions<ImportOptions>();
  v1::ImportDatasetRequest::Start& start = *options.request.mutable_start();
  const Command command =
      root.Add("import", "Add businesses, reviews and events to a dataset", options, Import);
  command.Argument("DATASET", *start.mutable_dataset(),
                   "The dataset, which is created if it is new");
  command.Value("PATH", "FILE", options.paths, "Files, folders, archives, or - for standard input")
      .Required();
  const auto set_order = [&start](const std::string& word) {
    start.set_date_order(word == "day-first" ? v1::DAY_FIRST : v1::MONTH_FIRST);
  };
  command.Choice("--date-order", {"month-first", "day-first"}, set_order,
                 "How to read a date such as 3/9/2016");
  command.Value("--encoding", "NAME", *start.mutable_encoding(),
                "The files' encoding; by default UTF-8");
  command
      .OnEach(
          "--column", "FIELD=COLUMN", [&](auto& text) { NameColumn(text, start); },
          "Read a field from this column or path, as in stars=review.mark")
      .Repeated();
  command
      .Value("--layout", "NAME|FILE", options.layouts,
             "Read files in this layout, from `maitre layouts` or in JSON")
      .Repeated();
  const auto set_numbers = [&options](const std::string& word) {
    const std::string name = absl::StrReplaceAll(absl::AsciiStrToUpper(word), {{"-", "_IS_"}});
    v1::Layout::DayNumbers_Parse(name, &options.day_numbers);
  };
  command.Choice("--day-numbers", {"sunday-0", "sunday-1", "monday-0", "monday-1"}, set_numbers,
                 "The first day and its number, for hours whose days are numbers");
  command
      .Value("--category", "NAME", *start.mutable_categories(),
             "Count only businesses in these categories as restaurants")
      .Repeated();
  command.OnValue(
      "--scale", "LOWEST..HIGHEST", [&](auto& text) { SetScale(text, start); },
      "The range of the ratings; by default 1..5");
  command.Choice(
      "--event-kind", EventKindWords(),
      [&](auto& word) { start.set_event_kind(EventKindOf(word)); },
      "The kind to give events that have none");
  command
      .OnEach(
          "--event-name", "WORD=KIND", [&](auto& text) { NameEvent(text, start); },
          "Read WORD as a kind of event: menu_opened=click, search=ignore")
      .Repeated();
  command.Flag(
      "--skip-bad-rows", [&] { start.set_skip_bad_rows(true); },
      "Leave out and list the records that cannot be read");
  command.Flag(
      "--snapshot", [&] { start.set_snapshot(true); },
      "Remove what the files lack, of the kinds of record that they hold");
  command
      .Flag(
          "--allow-large-removal", [&] { start.set_allow_large_removal(true); },
          "Let a snapshot remove more than half of a kind")
      .Needs("--snapshot");
  command.Flag(
      "--dry-run", [&] { start.set_dry_run(true); }, "Print the summary, and store nothing");
}

void AddLayouts(const Command& root) {
  auto& name = root.NewOptions<std::string>();
  const auto print = [](auto& client, auto& console, auto& it) {
    console.PrintForEditing(FindLayout(client, it));
  };
  const Command list = root.AddList<v1::ListLayoutsRequest>(
      "layouts", "List or show the layouts of files that an import knows",
      &v1::ListLayoutsResponse::layouts);
  list.Add("show", "Print a layout, to edit and pass to --layout", name, print)
      .Argument("LAYOUT", name, "Its name, as the list shows it");
}

void AddExport(const Command& root) {
  auto& request = root.NewOptions<v1::ExportDatasetRequest>();
  const Command command = root.Add("export", "Print a dataset as JSON Lines", request, Export);
  command.Argument("DATASET", *request.mutable_dataset(), "The dataset to print");
  command.Value("--revision", "N", request, &v1::ExportDatasetRequest::set_revision,
                "The revision to print; by default the newest");
}

void AddErase(const Command& root) {
  auto& request = root.NewOptions<v1::EraseUserRequest>();
  const Command command = root.AddCall<v1::EraseUserResponse>(
      "erase", "Permanently delete a user's reviews and events", request);
  command.Argument("DATASET", *request.mutable_dataset(), "The dataset to erase them from");
  command.Argument("USER_ID", *request.mutable_user_id(),
                   "The user's id, exactly as it was imported");
}

void AddReview(const Command& root) {
  auto& request = root.NewOptions<v1::AddReviewsRequest>();
  v1::Review& review = *request.add_reviews();
  const Command command =
      root.AddCall<v1::ImportSummary>("review", "Add one review or rating to a dataset", request);
  command.Argument("DATASET", *request.mutable_dataset(), "An existing dataset");
  command.Argument("USER_ID", *review.mutable_user_id(), "The user who wrote the review");
  command.Argument("BUSINESS_ID", *review.mutable_business_id(), "The business that was reviewed");
  command.OnValue(
      "STARS", "", [&](auto& word) { review.set_stars(ParseStars(word)); },
      "The rating: 1 to 5, up (5) or down (1)");
  command.Value("--text", "TEXT", *review.mutable_text(), "The text of the review");
  command.Value("--id", "ID", *review.mutable_review_id(),
                "Its id; replaces any review with that id");
}

void AddEvent(const Command& root) {
  auto& request = root.NewOptions<v1::AddEventsRequest>();
  v1::Event& event = *request.add_events();
  const Command command = root.AddCall<v1::ImportSummary>(
      "event", "Add one click, save, booking or other event", request);
  command.Argument("DATASET", *request.mutable_dataset(), "An existing dataset");
  command.Argument("USER_ID", *event.mutable_user_id(), "The user who acted");
  command.Argument("BUSINESS_ID", *event.mutable_business_id(), "The business that they acted on");
  const auto set_kind = [&](const std::string& word) { event.set_kind(EventKindOf(word)); };
  command
      .Choice("KIND", EventKindWords(), set_kind,
              "view, click, save, order, booking, visit or dismissal")
      .Required();
  command.Value("--id", "ID", *event.mutable_event_id(), "Its id; replaces any event with that id");
}

void Update(const Client& client, const Console& console, v1::UpdateBusinessRequest request) {
  if (request.update_mask().paths().empty()) {
    throw Failure(ExitCode::kBadInput,
                  "update takes some of: --closed, --reopened, --hours, --time-zone, --attribute "
                  "or --clear-attributes");
  }
  console.Show(client.Call<v1::ImportSummary>(request));
}

void AddUpdate(const Command& root) {
  auto& request = root.NewOptions<v1::UpdateBusinessRequest>();
  v1::Business& business = *request.mutable_business();
  const auto set_closed = [&](bool closed) {
    business.set_closed_for_good(closed);
    request.mutable_update_mask()->add_paths("closed_for_good");
  };
  const auto set_zone = [&](const std::string& zone) {
    business.set_time_zone(zone);
    request.mutable_update_mask()->add_paths("time_zone");
  };
  const auto add_hours = [&](const std::string& text) {
    // After a comma, a rule adds to those before it.
    const bool first = std::ranges::count(request.update_mask().paths(), "hours_text") == 0;
    if (first) request.mutable_update_mask()->add_paths("hours_text");
    absl::StrAppend(business.mutable_hours_text(), first ? "" : ", ", text);
  };
  const Command command = root.Add(
      "update", "Change a business's hours or attributes, or mark it as closed", request, Update);
  command.Argument("DATASET", *request.mutable_dataset(), "The dataset that holds the business");
  command.Argument("BUSINESS_ID", *business.mutable_business_id(), "The business to change");
  const Option closed = command.Flag(
      "--closed", [=] { set_closed(true); }, "Mark it as closed for good");
  command
      .Flag(
          "--reopened", [=] { set_closed(false); }, "Mark it as in business again")
      .Excludes(closed);
  command
      .OnEach("--hours", "HOURS", add_hours,
              "Replace all its hours, as in \"Mon-Fri 11am-10pm; Sat 17:30-02:00\"")
      .Repeated();
  command.OnValue("--time-zone", "ZONE", set_zone, "Set its time zone, such as America/Phoenix");
  const auto set_attribute = [&](const std::string& text) {
    const auto [name, value] = SplitAttribute(text);
    (*business.mutable_attributes())[name] = value;
    request.mutable_update_mask()->add_paths("attributes");
  };
  command
      .OnEach("--attribute", "NAME=VALUE", set_attribute,
              "Set an attribute, or remove it with an empty value")
      .Repeated();
  command.Flag(
      "--clear-attributes", [&] { request.mutable_update_mask()->add_paths("attributes.*"); },
      "Remove all its attributes but those that --attribute sets");
}

void AddDatasets(const Command& root) {
  const Command list = root.AddList<v1::ListDatasetsRequest>(
      "datasets", "List, show or delete datasets", &v1::ListDatasetsResponse::datasets);
  auto& get = root.NewOptions<v1::GetDatasetRequest>();
  list.AddCall<v1::Dataset>("show", "Describe a dataset", get)
      .Argument("NAME", *get.mutable_name(), "The dataset");
  auto& request = root.NewOptions<v1::DeleteDatasetRequest>();
  const Command remove =
      list.AddDelete("dataset", "Delete a dataset with all its revisions", request);
  remove.Argument("NAME", *request.mutable_name(), "The dataset");
  remove.Flag(
      "--force", [&] { request.set_force(true); }, "Also delete the models trained on it");
}

template <typename Request>
void AddListOptions(const Command& command, Request& request) {
  request.set_page_size(20);
  command.Argument("DATASET", *request.mutable_dataset(), "The dataset to look in");
  command.Value("--limit", "N", request, &Request::set_page_size, "The most to list; by default 20")
      .Positive();
}

void AddBrowsing(const Command& root) {
  auto& search = root.NewOptions<v1::ListBusinessesRequest>();
  const Command businesses =
      root.Add("businesses", "Find a dataset's businesses by name", search, ListBusinesses);
  AddListOptions(businesses, search);
  businesses.OnValue<std::vector<std::string>>(
      "WORD", "", [&](auto& words) { search.set_query(absl::StrJoin(words, " ")); },
      "Words that must all be in the name, address or city");
  businesses.Flag(
      "--missing", [&] { search.set_without_hours(true); },
      "List only businesses that have no hours");
  auto& users = root.NewOptions<v1::ListUsersRequest>();
  AddListOptions(root.Add("users", "List a dataset's most active reviewers", users, ListUsers),
                 users);
}

}  // namespace

void AddImportCommands(const Command& root) {
  AddImport(root);
  AddLayouts(root);
  AddExport(root);
  AddErase(root);
}

void AddDatasetCommands(const Command& root) {
  AddReview(root);
  AddEvent(root);
  AddUpdate(root);
  AddDatasets(root);
  AddBrowsing(root);
}

}  // namespace maitre::cli
