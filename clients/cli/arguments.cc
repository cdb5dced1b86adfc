#include "clients/cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>

#include "absl/strings/str_cat.h"
#include "clients/cli/commands.h"
#include "clients/cli/dashed_ids.h"
#include "clients/cli/failure.h"
#include "clients/cli/render/text.h"
#include "clients/cli/taste_options.h"

namespace maitre::cli {
namespace {

// Names a stored thing, in whichever way its kind is named.
struct Target {
  std::string name;
  int id = 0;
  v1::Task task = v1::TASK_UNSPECIFIED;
  bool force = false;
  std::vector<std::string> shown;
};

// The commands and their options. Parsing fills in `invocation`.
class Grammar {
 public:
  Grammar(CLI::App& root, Invocation& invocation) : root_(root), invocation_(invocation) {
    AddImport();
    AddExportAndErase();
    AddTrain();
    AddEvaluate();
    AddHours();
    AddAudit();
    AddRecommend();
    AddSmallWrites();
    AddDatasets();
    AddModels();
    AddEvaluations();
    AddOperations();
    AddPluginsAndPresets();
    AddStudies();
    Complete(root_);
  }

 private:
  // Adds a command that runs with the options as they stand after parsing.
  template <typename Options, typename Run>
  CLI::App& Add(CLI::App& parent, const char* name, const char* help, const Options& options,
                Run run) {
    CLI::App& command = *parent.add_subcommand(name, help);
    command.callback([this, &command, &options, run] {
      if (!command.get_subcommands().empty()) return;
      invocation_.command = [options, run](const Client& client, const Console& console) {
        run(client, console, options);
      };
    });
    return command;
  }

  // Adds a command that prints a list.
  template <typename List>
  CLI::App& AddList(const char* name, const char* help, List list) {
    return Add(root_, name, help, target_,
               [list](const Client& client, const Console& console, const Target&) {
                 console.Show((client.*list)());
               });
  }

  // Adds a command about one thing that has a name.
  using Action = void (*)(const Client&, const Console&, const Target&);
  CLI::App& AddNamed(CLI::App& parent, const char* name, const char* help, const char* naming,
                     Action action) {
    CLI::App& command = Add(parent, name, help, target_, action);
    command.add_option("NAME", target_.name, naming)->required()->type_name("");
    return command;
  }

  // Adds a command about one thing that has a number.
  CLI::App& AddNumbered(CLI::App& parent, const char* name, const char* help, Action action) {
    CLI::App& command = Add(parent, name, help, target_, action);
    command.add_option("ID", target_.id, "Its number in the list")->required()->type_name("");
    return command;
  }

  static void AddTask(CLI::App& command, v1::Task& task) {
    const auto set = [&task](const std::string& word) {
      task = word == "hours" ? v1::HOURS : v1::TASTE;
    };
    command.add_option_function<std::string>("TASK", set, "hours or taste")
        ->required()
        ->type_name("")
        ->check(CLI::IsMember({"hours", "taste"}).description(""));
  }

  void AddImport() {
    CLI::App& command =
        Add(root_, "import", "Add businesses and reviews to a dataset", import_, Import);
    command.add_option("DATASET", *import_.start.mutable_dataset(), "Made if it is new")
        ->required()
        ->type_name("");
    command.add_option("PATH", import_.paths, "Files, folders, archives, or - for standard input")
        ->required()
        ->type_name("FILE");
    const auto set_order = [this](const std::string& word) {
      import_.start.set_date_order(word == "day-first" ? v1::DAY_FIRST : v1::MONTH_FIRST);
    };
    command.add_option_function<std::string>("--date-order", set_order, "How to read 3/9/2016")
        ->type_name("month-first|day-first")
        ->check(CLI::IsMember({"month-first", "day-first"}).description(""));
    command.add_option("--encoding", *import_.start.mutable_encoding(), "By default UTF-8")
        ->type_name("NAME");
    command.add_option("--column", import_.columns, "A field's name in the files: stars=rating")
        ->type_name("FIELD=COLUMN")
        ->allow_extra_args(false);
    command.add_option("--category", import_.categories, "Only those with one are restaurants")
        ->type_name("NAME")
        ->allow_extra_args(false);
    command.add_option("--scale", import_.scale, "The range of the ratings; by default 1..5")
        ->type_name("LOWEST..HIGHEST");
    command.add_flag_callback(
        "--skip-bad-rows", [this] { import_.start.set_skip_bad_rows(true); },
        "Leave out and list the records that cannot be read");
    command.add_flag_callback(
        "--dry-run", [this] { import_.start.set_dry_run(true); },
        "Print the summary, and store nothing");
  }

  void AddExportAndErase() {
    CLI::App& out = Add(root_, "export", "Print a dataset as JSON Lines", export_, Export);
    out.add_option("DATASET", *export_.mutable_dataset(), "Its name")->required()->type_name("");
    out.add_option_function<int>(
           "--revision", [this](int revision) { export_.set_revision(revision); },
           "By default the newest")
        ->type_name("N");

    CLI::App& erase =
        Add(root_, "erase", "Delete a user's reviews from a dataset, for good", erase_,
            [](auto& client, auto& console, auto& it) { console.Show(client.EraseUser(it)); });
    erase.add_option("DATASET", *erase_.mutable_dataset(), "Its name")->required()->type_name("");
    erase.add_option("USER_ID", *erase_.mutable_user_id(), "As in the reviews")
        ->required()
        ->type_name("");
  }

  void AddLearning(CLI::App& command) {
    AddTask(command, learn_.task);
    command.add_option("--dataset", learn_.dataset, "What to learn from")
        ->required()
        ->type_name("D");
    command.add_option("--preset", learn_.presets, "A recipe from `maitre presets`")
        ->type_name("P");
    command.add_option("--pipeline", learn_.pipelines, "Such as 'words > tfidf | ridge'")
        ->type_name("SPEC");
    command.add_option("--recipe", learn_.recipe_files, "JSON, as `maitre presets show` prints it")
        ->type_name("FILE");
    command.add_option("--add", learn_.additions, "Append a pipeline to a slot of the recipe")
        ->type_name("SLOT=PIPELINE");
    command.add_option("--set", learn_.settings, "Change a setting of the recipe")
        ->type_name("NAME=VALUE");
    AddWordLists(command, learn_);
    command.add_option("--seed", learn_.seed, "The same seed gives the same result")
        ->type_name("N");
    command.add_option("--request-id", learn_.request_id, "Makes it safe to repeat the command")
        ->type_name("ID");
    command.add_flag("--no-wait", learn_.no_wait, "Print the queued operation and return");
  }

  void AddTrain() {
    CLI::App& command = Add(root_, "train", "Train a model of hours or taste", learn_, Train);
    AddLearning(command);
    command.add_option("--name", learn_.name, "By default, the task's name")->type_name("MODEL");
  }

  void AddEvaluate() {
    CLI::App& command =
        Add(root_, "evaluate", "Compare recipes and baselines on held-out data", learn_, Evaluate);
    AddLearning(command);
    command.add_option("--model", learn_.models, "Refitted on its own dataset; else as it is")
        ->type_name("M");
    command.add_flag("--validation", learn_.validation,
                     "Leave the test part untouched; use this to choose settings");
    command.add_option("--study", learn_.study, "From `maitre studies`, or a file of JSON")
        ->type_name("NAME|FILE");
    AddHoursProtocol(command);
    AddTasteProtocol(command, learn_.protocol);
    AddSweeps(command);
    AddDetails(command, learn_.shown);
  }

  void AddHoursProtocol(CLI::App& command) {
    const auto hours = [this] { return learn_.protocol.mutable_hours(); };
    const auto set_folds = [=](int folds) { hours()->set_folds(folds); };
    const auto set_city = [=](const std::string& city) { hours()->set_city(city); };
    const auto set_dataset = [=](const std::string& name) { hours()->set_test_dataset(name); };
    CLI::Option* folds =
        command.add_option_function<int>("--folds", set_folds, "Cross-validate hours")
            ->type_name("K");
    CLI::Option* city =
        command.add_option_function<std::string>("--hold-out-city", set_city, "Test hours there")
            ->type_name("'CITY, STATE'")
            ->excludes(folds);
    command.add_option_function<std::string>("--test-dataset", set_dataset, "Test hours on it")
        ->type_name("D")
        ->excludes(folds, city);
    command.add_flag_callback(
        "--training-error", [=] { hours()->set_training_error(true); },
        "Also measure hours on the training part");
  }

  void AddSweeps(CLI::App& command) {
    constexpr const char* kSweep = "PARAMETER=VALUES";
    command.add_option("--sweep", learn_.curves, "Measure each value: chi2.k=100,1000")
        ->type_name(kSweep);
    command.add_option("--tune", learn_.grids, "Choose a value on the training part")
        ->type_name(kSweep);
    command.add_option("--bisect", learn_.bisections, "The same, by halving the list")
        ->type_name(kSweep);
    command.add_option("--select", learn_.selection, "Choose feature blocks on the training part")
        ->type_name("forward|backward")
        ->check(CLI::IsMember({"forward", "backward"}).description(""));
  }

  static void AddDetails(CLI::App& command, std::vector<std::string>& shown) {
    CLI::Option* show = command.add_option("--show", shown, "Print the slices and curves named so")
                            ->type_name("WORD");
    command
        .add_flag_callback(
            "--details", [&shown] { shown = {""}; }, "Print every figure")
        ->excludes(show);
  }

  void AddHours() {
    const auto run = [](const Client& client, const Console& console, const HoursOptions& options) {
      const bool ids = !options.business_ids.empty();
      if (ids + options.all + options.missing + options.text_file.has_value() != 1) {
        throw Failure(ExitCode::kBadInput,
                      "hours takes one of: BUSINESS_ID..., --all, --missing or --text FILE");
      }
      Hours(client, console, options);
    };
    CLI::App& command = Add(root_, "hours", "Infer when restaurants are open", hours_, run);
    command.add_option("BUSINESS_ID", hours_.business_ids, "One gives a grid; more, a line each")
        ->type_name("");
    command.add_flag("--all", hours_.all, "Every restaurant");
    command.add_flag("--missing", hours_.missing, "Those in business with reviews and no hours");
    command.add_option("--text", hours_.text_file, "Reviews of one restaurant, one a line, or -")
        ->type_name("FILE");
    AddInference(command, hours_.model, hours_.dataset, hours_.care);
    command.add_option("--known", hours_.known, "Days to keep: 'Mo 11:00-22:00; Su off'")
        ->type_name("HOURS");
    const std::map<std::string, HoursFormat> formats = {{"osm", HoursFormat::kOsm},
                                                        {"schema.org", HoursFormat::kSchemaOrg},
                                                        {"csv", HoursFormat::kCsv}};
    const auto set_format = [=, this](const std::string& word) {
      hours_.format = formats.at(word);
    };
    command.add_option_function<std::string>("--format", set_format, "Export the hours")
        ->type_name("osm|schema.org|csv")
        ->check(CLI::IsMember(formats).description(""));
    AddDescription(command);
  }

  void AddDescription(CLI::App& command) {
    v1::Business& business = hours_.described;
    const auto set_categories = [&business](const std::vector<std::string>& names) {
      business.mutable_categories()->Assign(names.begin(), names.end());
    };
    for (CLI::Option* option :
         {command.add_option("--name", *business.mutable_name(), "The restaurant's name"),
          command.add_option("--city", *business.mutable_city(), "Its city"),
          command.add_option("--state", *business.mutable_state(), "Its state, such as AZ"),
          command.add_option_function<std::vector<std::string>>("--category", set_categories,
                                                                "Its categories: Pizza Bars")}) {
      option->needs("--text");
    }
  }

  // What `hours` and `audit` share.
  static void AddInference(CLI::App& command, std::string& model, std::string& dataset,
                           v1::HoursOptions& care) {
    command.add_option("--model", model, "NAME or NAME@VERSION; by default hours")->type_name("M");
    command.add_option("--dataset", dataset, "By default, the model's own")->type_name("D");
    const auto add_share = [&](const char* name, auto set, const char* help) {
      const auto read = [&care, name, set](const std::string& text) {
        const std::optional<float> share = ParseShare(text);
        if (!share) throw CLI::ValidationError(name, "give a share such as 5% or 0.05");
        (care.*set)(*share);
      };
      command.add_option_function<std::string>(name, read, help)->type_name("SHARE");
    };
    add_share("--false-open", &v1::HoursOptions::set_false_open_budget,
              "The most closed hours to call open: 5% or 0.05");
    add_share("--min-confidence", &v1::HoursOptions::set_min_confidence,
              "Withhold hours with less confidence");
    command.add_flag_callback(
        "--evidence", [&care] { care.set_evidence(true); }, "Quote the reviews");
  }

  void AddAudit() {
    CLI::App& command =
        Add(root_, "audit", "Rank the listed hours that are most likely wrong", audit_, Audit);
    v1::AuditHoursRequest& request = audit_.request;
    AddInference(command, *request.mutable_model(), *request.mutable_dataset(),
                 *request.mutable_options());
    const auto set_limit = [&request](int limit) { request.set_limit(limit); };
    command.add_option_function<int>("--limit", set_limit, "By default 50")
        ->type_name("N")
        ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
    command.add_flag("--csv", audit_.csv, "A sheet to fill in, with evidence");

    CLI::App& import =
        Add(command, "import", "Store the verdicts in a sheet", verdicts_, ImportVerdicts);
    import.add_option("DATASET", verdicts_.dataset, "The one audited")->required()->type_name("");
    import.add_option("SHEET", verdicts_.file, "From `maitre audit --csv`, or -")
        ->required()
        ->type_name("FILE");
  }

  void AddRecommend() {
    const auto run = [](const Client& client, const Console& console,
                        const RecommendOptions& options) {
      const bool person = !options.user_id.empty() || !options.ratings.empty();
      if (person == options.requests_file.has_value()) {
        throw Failure(ExitCode::kBadInput,
                      "recommend takes one of: USER_ID or --requests FILE; a newcomer can give "
                      "--rated instead");
      }
      Recommend(client, console, options);
    };
    CLI::App& command =
        Add(root_, "recommend", "Suggest where a person will like to eat", recommend_, run);
    command.add_option("USER_ID", recommend_.user_id, "As in the reviews")->type_name("");
    command.add_option("--requests", recommend_.requests_file, "One JSON request a line, or -")
        ->type_name("FILE");
    command.add_option("--model", recommend_.model, "NAME or NAME@VERSION; by default taste")
        ->type_name("M");
    command.add_option("--limit", recommend_.limit, "By default 10, or all the candidates")
        ->type_name("N")
        ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
    const auto add_candidates = [this](const std::vector<std::string>& ids) {
      recommend_.candidate_ids.insert(recommend_.candidate_ids.end(), ids.begin(), ids.end());
    };
    using Ids = std::vector<std::string>;
    command.add_option_function<Ids>("--candidate", add_candidates, "A restaurant to rank")
        ->type_name("ID")
        ->allow_extra_args(false);
    command
        .add_option_function<Ids>("--candidates", add_candidates, "Several, by spaces or commas")
        ->type_name("ID")
        ->delimiter(',');
    AddRepeated(command, "--rated", recommend_.ratings, "ID=STARS",
                "A rating to go by, not stored: 1 to 5, up or down");
    command.add_flag("--reasons", recommend_.reasons, "Say why each restaurant suits");
    AddFilters(command);
  }

  static void AddRepeated(CLI::App& command, const char* name, std::vector<std::string>& values,
                          const char* type, const char* help) {
    command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  }

  void AddFilters(CLI::App& command) {
    command
        .add_option("--min-chance", recommend_.min_chance,
                    "The least chance of liking, from 0 to 1")
        ->type_name("P");
    command.add_option("--city", recommend_.city, "Only in this city")->type_name("NAME");
    AddRepeated(command, "--category", recommend_.categories, "NAME",
                "Only with one of these categories");
    command.add_option("--near", recommend_.near, "Only within this circle")
        ->type_name("LAT,LON,KM")
        ->delimiter(',')
        ->expected(3)
        ->allow_extra_args(false);
    AddRepeated(command, "--exclude", recommend_.excluded_ids, "ID", "A restaurant to leave out");
    command.add_flag("--one-per-chain", recommend_.one_per_chain, "Only the best of each name");
    command.add_option("--open", recommend_.open, "Only open then: \"Fri 19:30\", now or RFC 3339")
        ->type_name("TIME");
    command
        .add_option("--hours-model", recommend_.hours_model,
                    "Infers unlisted hours; by default hours")
        ->type_name("M");
    command.add_flag("--listed-hours", recommend_.listed_hours, "Infer no hours");
  }

  void AddSmallWrites() {
    const auto require = [](CLI::App& command, const char* name, std::string& value,
                            const char* help) {
      command.add_option(name, value, help)->required()->type_name("");
    };
    CLI::App& review =
        Add(root_, "review", "Add one review or thumb to a dataset", review_, AddReview);
    require(review, "DATASET", review_.dataset, "It must exist");
    require(review, "USER_ID", review_.user_id, "Whose review it is");
    require(review, "BUSINESS_ID", review_.business_id, "What it is of");
    review.add_option("STARS", review_.stars, "1 to 5, up or down")->type_name("");
    review.add_option("--text", review_.text, "What they wrote")->type_name("TEXT");
    review.add_option("--id", review_.review_id, "Replaces the review with this id")
        ->type_name("ID");

    CLI::App& update =
        Add(root_, "update", "Change a business's hours, or close it", update_, UpdateBusiness);
    require(update, "DATASET", update_.dataset, "Where it is stored");
    require(update, "BUSINESS_ID", update_.business_id, "The business to change");
    CLI::Option* closed = update.add_flag("--closed", update_.closed, "It has shut down");
    update.add_flag("--reopened", update_.reopened, "It has not")->excludes(closed);
    AddRepeated(update, "--hours", update_.hours, "HOURS",
                "Such as \"Fri 17:30-02:00\"; together they replace its week");
    update.add_option("--time-zone", update_.time_zone, "Such as America/Phoenix")
        ->type_name("ZONE");
  }

  void AddDatasets() {
    CLI::App& list = AddList("datasets", "List, show or delete datasets", &Client::ListDatasets);
    AddNamed(
        list, "show", "Describe a dataset", "The dataset",
        [](auto& client, auto& console, auto& it) { console.Show(client.GetDataset(it.name)); });
    AddNamed(list, "delete", "Delete a dataset with all its revisions", "The dataset",
             [](auto& client, auto& console, auto& it) {
               client.DeleteDataset(it.name, it.force);
               console.Say(absl::StrCat("Deleted dataset ", it.name, "."));
             })
        .add_flag("--force", target_.force, "Also delete the models trained on it");
  }

  void AddModels() {
    CLI::App& list = AddList("models", "List, show or delete models", &Client::ListModels);
    AddNamed(list, "show", "Describe a model", "NAME@VERSION, or NAME for the newest",
             [](auto& client, auto& console, auto& it) { console.Show(client.GetModel(it.name)); });
    AddNamed(list, "delete", "Delete a model", "NAME@VERSION, or NAME for every version",
             [](auto& client, auto& console, auto& it) {
               client.DeleteModel(it.name);
               console.Say(absl::StrCat("Deleted model ", it.name, "."));
             });
  }

  void AddEvaluations() {
    CLI::App& list = AddList("evaluations", "List, show, export or delete evaluations",
                             &Client::ListEvaluations);
    CLI::App& show = AddNumbered(
        list, "show", "Print an evaluation's figures", [](auto& client, auto& console, auto& it) {
          console.Show(client.GetEvaluation(it.id), OutputWidth(), it.shown);
        });
    AddDetails(show, target_.shown);
    AddNumbered(
        list, "export", "Print its split and predictions as CSV",
        [](auto& client, auto& console, auto& it) { ExportEvaluation(client, console, it.id); });
    AddNumbered(list, "delete", "Delete an evaluation", [](auto& client, auto& console, auto& it) {
      client.DeleteEvaluation(it.id);
      console.Say(absl::StrCat("Deleted evaluation ", it.id, "."));
    });
  }

  void AddOperations() {
    CLI::App& list = AddList("operations", "List, show, watch, cancel or delete long work",
                             &Client::ListOperations);
    AddNumbered(list, "show", "Describe an operation", [](auto& client, auto& console, auto& it) {
      console.Show(client.GetOperation(it.id));
    });
    AddNumbered(list, "watch", "Wait for an operation and print its result",
                [](auto& client, auto& console, auto& it) { Watch(client, console, it.id); });
    AddNumbered(list, "cancel", "Stop an operation", [](auto& client, auto& console, auto& it) {
      console.Show(client.CancelOperation(it.id));
    });
    AddNumbered(list, "delete", "Forget an operation that is done; its result stays",
                [](auto& client, auto& console, auto& it) {
                  client.DeleteOperation(it.id);
                  console.Say(absl::StrCat("Deleted operation ", it.id, "."));
                });
  }

  void AddPluginsAndPresets() {
    AddList("plugins", "List the components that a pipeline can name", &Client::ListPlugins);
    CLI::App& list = AddList("presets", "List or show the built-in recipes", &Client::ListPresets);
    CLI::App& show =
        Add(list, "show", "Print a recipe, to edit and pass to --recipe", target_,
            [](const Client& client, const Console& console, const Target& it) {
              ShowPreset(client, console, it.task, it.name.empty() ? "default" : it.name);
            });
    AddTask(show, target_.task);
    show.add_option("PRESET", target_.name, "By default, default")->type_name("");
  }

  void AddStudies() {
    CLI::App& list = AddList("studies", "List or show the built-in studies", &Client::ListStudies);
    CLI::App& show = Add(list, "show", "Print a study, to edit and pass to --study", target_,
                         [](const Client& client, const Console& console, const Target& it) {
                           ShowStudy(client, console, it.task, it.name);
                         });
    AddTask(show, target_.task);
    show.add_option("STUDY", target_.name, "Its name")->required()->type_name("");
  }

  // Gives a command, and those below it, what all have in common.
  void Complete(CLI::App& command) {
    command.require_subcommand(0, 1);
    command
        .add_option("--server", invocation_.server,
                    "By default $MAITRE_SERVER or " + Invocation().server)
        ->type_name("HOST:PORT");
    command.add_flag("--json", invocation_.json, "Print protobuf JSON, one message a line");
    for (CLI::Option* option : command.get_options()) {
      const bool path = option->get_type_name() == "FILE";
      option->transform([path](std::string value) {
        if (!path && !IsUtf8(value)) throw CLI::ValidationError("must be UTF-8");
        return Undisguised(std::move(value));
      });
    }
    for (CLI::App* below : command.get_subcommands({})) Complete(*below);
  }

  CLI::App& root_;
  Invocation& invocation_;
  ImportOptions import_;
  v1::ExportDatasetRequest export_;
  v1::EraseUserRequest erase_;
  LearnOptions learn_;
  HoursOptions hours_;
  AuditOptions audit_;
  VerdictOptions verdicts_;
  RecommendOptions recommend_;
  ReviewOptions review_;
  UpdateOptions update_;
  Target target_;
};

// A mistake, and where to read about the command that it was made in.
Failure Misuse(const CLI::App& root, const CLI::ParseError& error) {
  std::string path = root.get_name();
  for (const CLI::App* command = &root; !command->get_subcommands().empty();) {
    command = command->get_subcommands().front();
    absl::StrAppend(&path, " ", command->get_name());
  }
  // A mistyped option is the cause of whatever then seems to be missing.
  const std::vector<std::string> unknown = root.remaining(/*recurse=*/true);
  const std::string mistake =
      unknown.empty() ? error.what() : absl::StrCat("did not expect \"", unknown.front(), "\"");
  return {ExitCode::kBadInput, absl::StrCat(Undisguised(mistake), "\nSee: ", path, " --help")};
}

}  // namespace

std::optional<Invocation> ParseArguments(const std::vector<std::string>& words) {
  Invocation invocation;
  if (const char* server = std::getenv("MAITRE_SERVER"); server != nullptr && *server != '\0') {
    invocation.server = server;
  }
  CLI::App root("Learns opening hours and tastes from restaurant reviews.", "maitre");
  root.set_version_flag("--version", "maitre " MAITRE_VERSION);
  root.get_formatter()->label("SUBCOMMAND", "COMMAND");
  root.group("Commands");
  Grammar grammar(root, invocation);

  std::vector<std::string> last_first = DisguiseDashedIds(words);
  std::ranges::reverse(last_first);
  try {
    root.parse(last_first);
  } catch (const CLI::Success& request) {
    root.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw Misuse(root, error);
  }
  if (!invocation.command) throw Failure(ExitCode::kBadInput, "name a command.\n\n" + root.help());
  return invocation;
}

}  // namespace maitre::cli
