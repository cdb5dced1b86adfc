// The commands that train and evaluate.
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/grammar/command.h"
#include "clients/cli/input.h"

namespace maitre::cli {
namespace {

void AppendToSlot(const std::string& addition, v1::Candidate& candidate) {
  const auto [name, pipeline] = SplitAssignment(
      addition,
      "--add takes SLOT=PIPELINE.\nTo see a preset's slots: maitre presets show TASK [PRESET]");
  v1::Recipe::Slot& slot = *candidate.add_additions();
  slot.set_name(name);
  slot.add_pipelines()->set_spelling(pipeline);
}

void ChangeSetting(const std::string& setting, v1::Candidate& candidate) {
  const auto [name, value] = SplitAssignment(setting, "--set takes NAME=VALUE");
  (*candidate.mutable_settings())[name] = value;
}

void AddLearning(const Command& command, LearnOptions& options) {
  command.Task(options.task);
  command.Value("--dataset", "D", options.dataset, "The dataset to learn from").Required();
  command.Value("--preset", "P", options.presets, "Use a recipe from `maitre presets`");
  command.Value("--pipeline", "SPEC", options.pipelines,
                "Use one pipeline, such as 'words > tfidf | ridge'");
  command.Value("--recipe", "FILE", options.recipe_files,
                "Use a recipe in JSON, as `maitre presets show` prints it");
  command.OnEach(
      "--add", "SLOT=PIPELINE", [&](auto& text) { AppendToSlot(text, options.changes); },
      "Append a pipeline to a slot of the recipe");
  command.OnEach(
      "--set", "NAME=VALUE", [&](auto& text) { ChangeSetting(text, options.changes); },
      "Change a setting of the recipe");
  command.Value("--positive-words", "FILE", options.positive_words_file,
                "Positive words for the sentiment component, one a line");
  command.Value("--negative-words", "FILE", options.negative_words_file,
                "Negative words for the sentiment component, one a line");
  command.Value("--seed", "N", options.seed,
                "The random seed; the same seed gives the same result");
  command.Value("--request-id", "ID", options.request_id,
                "Repeating a command with the same ID starts no new work");
  command.Flag("--no-wait", options.no_wait, "Queue the work and return at once");
}

void AddHoursProtocol(const Command& command, v1::Protocol& protocol) {
  const auto hours = [&protocol] { return protocol.mutable_hours(); };
  const auto set_folds = [=](int folds) { hours()->set_folds(folds); };
  const auto set_city = [=](const std::string& city) { hours()->set_city(city); };
  const auto set_dataset = [=](const std::string& name) { hours()->set_test_dataset(name); };
  const Option folds =
      command.OnValue<int>("--folds", "K", set_folds, "Hours: cross-validate in K folds");
  const Option city = command
                          .OnValue("--hold-out-city", "'CITY, STATE'", set_city,
                                   "Hours: test on this city, and train on the others")
                          .Excludes(folds);
  command.OnValue("--test-dataset", "D", set_dataset, "Hours: test on this other dataset")
      .Excludes(folds)
      .Excludes(city);
  command.Flag(
      "--training-error", [=] { hours()->set_training_error(true); },
      "Hours: also report the error on the training data");
}

void AddTasteProtocol(const Command& command, v1::Protocol& protocol) {
  using Taste = v1::TasteProtocol;
  const auto add_text = [&](const char* name, auto field, const char* type, const char* help) {
    const auto set = [&protocol, field](const std::string& text) {
      *(protocol.mutable_taste()->*field)() = text;
    };
    return command.OnValue(name, type, set, help);
  };
  const auto add_count = [&](const char* name, auto setter, const char* help) {
    const auto set = [&protocol, setter](int count) { (protocol.mutable_taste()->*setter)(count); };
    command.OnValue<int>(name, "N", set, help).Positive();
  };
  add_text("--city", &Taste::mutable_city, "'CITY, STATE'", "Taste: use only this city");
  add_text("--since", &Taste::mutable_since, "DATE", "Taste: use only reviews from this day on");
  add_text("--before", &Taste::mutable_before, "DATE", "Taste: use only reviews before this day");
  const Option cut = add_text("--test-since", &Taste::mutable_test_since, "DATE",
                              "Taste: the first day of the test; by default automatic");
  add_count("--test-days", &Taste::set_test_days,
            "Taste: the length of the test in days; by default 188");
  command
      .Flag(
          "--at-random", [&protocol] { protocol.mutable_taste()->set_at_random(true); },
          "Taste: hold out ratings at random, and not by time")
      .Excludes(cut);
  add_count("--min-user-reviews", &Taste::set_min_user_reviews,
            "Taste: test only users with at least N reviews; by default 3, or 20 with --at-random");
  add_count("--max-user-reviews", &Taste::set_max_user_reviews,
            "Taste: test only users with at most N reviews");
  add_count("--heaviest-users", &Taste::set_heaviest_users,
            "Taste: test only the N most active users");
  add_count("--min-restaurant-reviews", &Taste::set_min_restaurant_reviews,
            "Taste: test only on restaurants with at least N reviews");
}

// The server runs sweeps in the order in which these options are declared.
void AddSweeps(const Command& command, v1::Study& study) {
  const auto select = [&study](const std::string& word) {
    study.add_sweeps()->set_method(word == "forward" ? v1::Sweep::FORWARD : v1::Sweep::BACKWARD);
  };
  command.Choice("--select", {"forward", "backward"}, select,
                 "Choose feature blocks by adding or dropping one at a time");
  const auto add = [&](const char* name, v1::Sweep::Method method, const char* help) {
    const auto parse = [&study, method](const std::string& text) {
      const auto [parameter, values] =
          SplitAssignment(text, "a sweep is PARAMETER=VALUE,VALUE..., as in chi2.k=100,1000");
      v1::Sweep& sweep = *study.add_sweeps();
      sweep.set_method(method);
      sweep.set_parameter(parameter);
      for (const absl::string_view value : absl::StrSplit(values, ','))
        sweep.add_values(std::string(absl::StripAsciiWhitespace(value)));
    };
    command.OnEach(name, "PARAMETER=VALUES", parse, help);
  };
  add("--bisect", v1::Sweep::BISECTION, "Like --tune, but by binary search of the values");
  add("--tune", v1::Sweep::GRID, "Try each value on the training data, and keep the best");
  add("--sweep", v1::Sweep::CURVE, "Test each value and report all, as in chi2.k=100,1000");
}

}  // namespace

void AddDetails(const Command& command, std::vector<std::string>& shown) {
  const Option show = command.Value("--show", "WORD", shown,
                                    "Print the slices and curves whose names contain WORD");
  const auto show_all = [&shown] { shown = {""}; };
  command.Flag("--details", show_all, "Print every figure").Excludes(show);
}

void AddLearningCommands(const Command& root) {
  auto& options = root.NewOptions<LearnOptions>();
  const Command train = root.Add("train", "Train a model of hours or taste", options, Train);
  AddLearning(train, options);
  train.Value("--name", "MODEL", options.name, "The model's name; by default the task's");

  const Command retrain = root.Add(
      "retrain", "Train a new version, and make it live unless it is worse", options, Retrain);
  AddLearning(retrain, options);
  retrain.Value("--name", "MODEL", options.name, "The model's name; by default the task's");

  const Command evaluate =
      root.Add("evaluate", "Compare recipes and baselines on held-out data", options, Evaluate);
  AddLearning(evaluate, options);
  evaluate.Value(
      "--model", "M", options.models,
      "Test a stored model; on the dataset that it learned from, its recipe is trained again");
  evaluate.Flag("--validation", options.validation,
                "Test on part of the training data; use this to choose settings");
  evaluate.Flag("--keep-predictions", options.keep_predictions,
                "Store the predictions, for `maitre evaluations export`");
  evaluate.Value("--study", "NAME|FILE", options.study,
                 "Run a study from `maitre studies`, or from a JSON file");
  AddHoursProtocol(evaluate, *options.study_changes.mutable_protocol());
  AddTasteProtocol(evaluate, *options.study_changes.mutable_protocol());
  AddSweeps(evaluate, options.study_changes);
  AddDetails(evaluate, options.shown);
}

}  // namespace maitre::cli
