// The commands that read and write datasets.
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/commands/browse.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/grammar/command.h"

namespace maitre::cli {
namespace {

const std::vector<std::string>& EventKindWords() {
  static const auto& words = *new std::vector<std::string>{"view",    "click", "save",     "order",
                                                           "booking", "visit", "dismissal"};
  return words;
}

// KIND_UNSPECIFIED for any other word than those.
v1::Event::Kind EventKindOf(absl::string_view word) {
  v1::Event::Kind kind = v1::Event::KIND_UNSPECIFIED;
  v1::Event::Kind_Parse(absl::AsciiStrToUpper(word), &kind);
  return kind;
}

// Takes "WORD=KIND". The word may have an "=" of its own.
void NameEvent(const std::string& naming, v1::ImportDatasetRequest::Start& start) {
  const size_t sign = naming.rfind('=');
  const std::string meaning = naming.substr(sign + 1);
  const v1::Event::Kind kind = EventKindOf(meaning);
  if (sign == 0 || sign == std::string::npos ||
      (kind == v1::Event::KIND_UNSPECIFIED && meaning != "ignore") ||
      !start.mutable_event_names()->insert({naming.substr(0, sign), kind}).second) {
    Refuse("--event-name",
           "give WORD=KIND once for each word, where KIND is view, click, save, order, booking, "
           "visit, dismissal or ignore");
  }
}

void AddImport(const Command& root) {
  auto& options = root.Keep<ImportOptions>();
  v1::ImportDatasetRequest::Start& start = options.start;
  const Command command =
      root.Add("import", "Add businesses, reviews and events to a dataset", options, Import);
  command.Require("DATASET", *start.mutable_dataset(), "Made if it is new");
  command.Value("PATH", "FILE", options.paths, "Files, folders, archives, or - for standard input")
      .Required();
  const auto set_order = [&start](const std::string& word) {
    start.set_date_order(word == "day-first" ? v1::DAY_FIRST : v1::MONTH_FIRST);
  };
  command.Choice("--date-order", {"month-first", "day-first"}, set_order, "How to read 3/9/2016");
  command.Value("--encoding", "NAME", *start.mutable_encoding(), "By default UTF-8");
  command
      .Value("--column", "FIELD=COLUMN", options.columns,
             "A field's name in the files: stars=rating")
      .Repeated();
  command.Value("--category", "NAME", options.categories, "Only those with one are restaurants")
      .Repeated();
  command.Value("--scale", "LOWEST..HIGHEST", options.scale,
                "The range of the ratings; by default 1..5");
  command.Choice(
      "--event-kind", EventKindWords(),
      [&start](const std::string& word) { start.set_event_kind(EventKindOf(word)); },
      "For events that name no kind");
  command
      .Take<std::vector<std::string>>(
          "--event-name", "WORD=KIND",
          [&start](const std::vector<std::string>& namings) {
            for (const std::string& naming : namings) NameEvent(naming, start);
          },
          "A kind's name in the files: menu_opened=click, or search=ignore")
      .Repeated();
  command.Flag(
      "--skip-bad-rows", [&start] { start.set_skip_bad_rows(true); },
      "Leave out and list the records that cannot be read");
  command.Flag(
      "--dry-run", [&start] { start.set_dry_run(true); }, "Print the summary, and store nothing");
}

void AddExport(const Command& root) {
  auto& request = root.Keep<v1::ExportDatasetRequest>();
  const Command command = root.Add("export", "Print a dataset as JSON Lines", request, Export);
  command.Require("DATASET", *request.mutable_dataset(), "Its name");
  command.Take<int>(
      "--revision", "N", [&request](int revision) { request.set_revision(revision); },
      "By default the newest");
}

void AddErase(const Command& root) {
  auto& request = root.Keep<v1::EraseUserRequest>();
  const Command command =
      root.Add("erase", "Delete a user's reviews and events, for good", request,
               [](auto& client, auto& console, auto& it) { console.Show(client.EraseUser(it)); });
  command.Require("DATASET", *request.mutable_dataset(), "Its name");
  command.Require("USER_ID", *request.mutable_user_id(), "As in the records");
}

void AddReviewCommand(const Command& root) {
  auto& options = root.Keep<ReviewOptions>();
  const Command command =
      root.Add("review", "Add one review or thumb to a dataset", options, AddReview);
  command.Require("DATASET", options.dataset, "It must exist");
  command.Require("USER_ID", options.user_id, "Whose review it is");
  command.Require("BUSINESS_ID", options.business_id, "What it is of");
  command.Value("STARS", "", options.stars, "1 to 5, up or down");
  command.Value("--text", "TEXT", options.text, "What they wrote");
  command.Value("--id", "ID", options.review_id, "Replaces the review with this id");
}

void AddEventCommand(const Command& root) {
  auto& request = root.Keep<v1::AddEventsRequest>();
  v1::Event& event = *request.add_events();
  const Command command =
      root.Add("event", "Add one click, save, booking or other event", request,
               [](auto& client, auto& console, auto& it) { console.Show(client.AddEvents(it)); });
  command.Require("DATASET", *request.mutable_dataset(), "It must exist");
  command.Require("USER_ID", *event.mutable_user_id(), "Who did it");
  command.Require("BUSINESS_ID", *event.mutable_business_id(), "Where");
  command
      .Choice(
          "KIND", EventKindWords(),
          [&event](const std::string& word) { event.set_kind(EventKindOf(word)); }, "What they did")
      .Required();
  command.Value("--id", "ID", *event.mutable_event_id(), "Replaces the event with this id");
}

void AddUpdate(const Command& root) {
  auto& options = root.Keep<UpdateOptions>();
  const Command command =
      root.Add("update", "Change a business's hours, or close it", options, UpdateBusiness);
  command.Require("DATASET", options.dataset, "Where it is stored");
  command.Require("BUSINESS_ID", options.business_id, "The business to change");
  const Option closed = command.Flag("--closed", options.closed, "It has shut down");
  command.Flag("--reopened", options.reopened, "It has not").Excludes(closed);
  command
      .Value("--hours", "HOURS", options.hours,
             "Such as \"Fri 17:30-02:00\"; together they replace its week")
      .Repeated();
  command.Value("--time-zone", "ZONE", options.time_zone, "Such as America/Phoenix");
}

void AddDatasets(const Command& root) {
  struct Target {
    std::string name;
    bool force = false;
  };
  auto& target = root.Keep<Target>();
  const Command list =
      root.AddList("datasets", "List, show or delete datasets", &Client::ListDatasets);
  list.Add("show", "Describe a dataset", target,
           [](auto& client, auto& console, auto& it) { console.Show(client.GetDataset(it.name)); })
      .Require("NAME", target.name, "The dataset");
  const Command remove = list.Add("delete", "Delete a dataset with all its revisions", target,
                                  [](auto& client, auto& console, auto& it) {
                                    client.DeleteDataset(it.name, it.force);
                                    console.Say(absl::StrCat("Deleted dataset ", it.name, "."));
                                  });
  remove.Require("NAME", target.name, "The dataset");
  remove.Flag("--force", target.force, "Also delete the models trained on it");
}

void AddBrowsing(const Command& root) {
  auto& options = root.Keep<BrowseOptions>();
  const Command businesses =
      root.Add("businesses", "Find a dataset's businesses by name", options, ListBusinesses);
  const Command users =
      root.Add("users", "List a dataset's most active reviewers", options, ListUsers);
  for (const Command& command : {businesses, users}) {
    command.Require("DATASET", options.dataset, "Its name");
    command.Value("--limit", "N", options.limit, "By default 20").Positive();
  }
  businesses.Value("WORD", "", options.words, "Each must be in the name, address or city");
  businesses.Flag("--missing", options.missing, "Only those that list no hours");
}

}  // namespace

void AddImportCommands(const Command& root) {
  AddImport(root);
  AddExport(root);
  AddErase(root);
}

void AddDatasetCommands(const Command& root) {
  AddReviewCommand(root);
  AddEventCommand(root);
  AddUpdate(root);
  AddDatasets(root);
  AddBrowsing(root);
}

}  // namespace maitre::cli
