// The commands that train and evaluate.
#include "clients/cli/commands/commands.h"
#include "clients/cli/grammar/command.h"

namespace maitre::cli {
namespace {

void AddLearning(const Command& command, LearnOptions& options) {
  command.Task(options.task);
  command.Value("--dataset", "D", options.dataset, "What to learn from").Required();
  command.Value("--preset", "P", options.presets, "A recipe from `maitre presets`");
  command.Value("--pipeline", "SPEC", options.pipelines, "Such as 'words > tfidf | ridge'");
  command.Value("--recipe", "FILE", options.recipe_files,
                "JSON, as `maitre presets show` prints it");
  command.Value("--add", "SLOT=PIPELINE", options.additions,
                "Append a pipeline to a slot of the recipe");
  command.Value("--set", "NAME=VALUE", options.settings, "Change a setting of the recipe");
  command.Value("--positive-words", "FILE", options.positive_words_file,
                "For sentiment: one a line");
  command.Value("--negative-words", "FILE", options.negative_words_file, "Likewise");
  command.Value("--seed", "N", options.seed, "The same seed gives the same result");
  command.Value("--request-id", "ID", options.request_id, "Makes it safe to repeat the command");
  command.Flag("--no-wait", options.no_wait, "Print the queued operation and return");
}

void AddHoursProtocol(const Command& command, v1::Protocol& protocol) {
  const auto hours = [&protocol] { return protocol.mutable_hours(); };
  const auto set_folds = [=](int folds) { hours()->set_folds(folds); };
  const auto set_city = [=](const std::string& city) { hours()->set_city(city); };
  const auto set_dataset = [=](const std::string& name) { hours()->set_test_dataset(name); };
  const Option folds = command.Take<int>("--folds", "K", set_folds, "Cross-validate hours");
  const Option city =
      command.Take<std::string>("--hold-out-city", "'CITY, STATE'", set_city, "Test hours there")
          .Excludes(folds);
  command.Take<std::string>("--test-dataset", "D", set_dataset, "Test hours on it")
      .Excludes(folds)
      .Excludes(city);
  command.Flag(
      "--training-error", [=] { hours()->set_training_error(true); },
      "Also measure hours on the training part");
}

void AddTasteProtocol(const Command& command, v1::Protocol& protocol) {
  using Taste = v1::TasteProtocol;
  const auto add_text = [&](const char* name, auto field, const char* type, const char* help) {
    const auto set = [&protocol, field](const std::string& text) {
      *(protocol.mutable_taste()->*field)() = text;
    };
    return command.Take<std::string>(name, type, set, help);
  };
  const auto add_count = [&](const char* name, auto setter, const char* help) {
    const auto set = [&protocol, setter](int count) { (protocol.mutable_taste()->*setter)(count); };
    command.Take<int>(name, "N", set, help).Positive();
  };
  add_text("--city", &Taste::mutable_city, "'CITY, STATE'", "Taste: use that city alone");
  add_text("--since", &Taste::mutable_since, "DATE", "Taste: use reviews from that day on");
  add_text("--before", &Taste::mutable_before, "DATE", "Taste: use reviews before that day");
  const Option cut = add_text("--test-since", &Taste::mutable_test_since, "DATE",
                              "Taste: the day of the cut; by default chosen from the data");
  add_count("--test-days", &Taste::set_test_days,
            "Taste: how long to test from it; by default 188");
  command
      .Flag(
          "--at-random", [&protocol] { protocol.mutable_taste()->set_at_random(true); },
          "Taste: hold out ratings at random, and not by time")
      .Excludes(cut);
  add_count("--min-user-reviews", &Taste::set_min_user_reviews,
            "Taste: whom to test; by default 3, or 20 at random");
  add_count("--max-user-reviews", &Taste::set_max_user_reviews, "Taste: the same, from above");
  add_count("--heaviest-users", &Taste::set_heaviest_users, "Taste: test only the top reviewers");
  add_count("--min-restaurant-reviews", &Taste::set_min_restaurant_reviews,
            "Taste: which restaurants to test on");
  command.Flag(
      "--keep-predictions", [&protocol] { protocol.mutable_taste()->set_keep_predictions(true); },
      "Taste: store them for `evaluations export`");
}

void AddSweeps(const Command& command, LearnOptions& options) {
  constexpr const char* kSweep = "PARAMETER=VALUES";
  command.Value("--sweep", kSweep, options.curves, "Measure each value: chi2.k=100,1000");
  command.Value("--tune", kSweep, options.grids, "Choose a value on the training part");
  command.Value("--bisect", kSweep, options.bisections, "The same, by halving the list");
  command.Choice(
      "--select", {"forward", "backward"},
      [&options](const std::string& word) { options.selection = word; },
      "Choose feature blocks on the training part");
}

}  // namespace

void AddDetails(const Command& command, std::vector<std::string>& shown) {
  const Option show =
      command.Value("--show", "WORD", shown, "Print the slices and curves named so");
  const auto show_all = [&shown] { shown = {""}; };
  command.Flag("--details", show_all, "Print every figure").Excludes(show);
}

void AddLearningCommands(const Command& root) {
  auto& options = root.Keep<LearnOptions>();
  const Command train = root.Add("train", "Train a model of hours or taste", options, Train);
  AddLearning(train, options);
  train.Value("--name", "MODEL", options.name, "By default, the task's name");

  const Command retrain =
      root.Add("retrain",
               "Train, by default with the live recipe, and promote the result unless it is worse",
               options, Retrain);
  AddLearning(retrain, options);
  retrain.Value("--name", "MODEL", options.name, "By default, the task's name");

  const Command evaluate =
      root.Add("evaluate", "Compare recipes and baselines on held-out data", options, Evaluate);
  AddLearning(evaluate, options);
  evaluate.Value("--model", "M", options.models, "Refitted on its own dataset; else as it is");
  evaluate.Flag("--validation", options.validation,
                "Leave the test part untouched; use this to choose settings");
  evaluate.Value("--study", "NAME|FILE", options.study, "From `maitre studies`, or a file of JSON");
  AddHoursProtocol(evaluate, options.protocol);
  AddTasteProtocol(evaluate, options.protocol);
  AddSweeps(evaluate, options);
  AddDetails(evaluate, options.shown);
}

}  // namespace maitre::cli
