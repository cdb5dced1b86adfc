// The commands about evaluations and operations, and about what a recipe can be made of.
#include "absl/strings/str_cat.h"
#include "clients/cli/commands/browse.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/grammar/command.h"

namespace maitre::cli {
namespace {

// Names a stored or built-in thing, in whichever way its kind is named.
struct Target {
  std::string name;
  int id = 0;
  v1::Task task = v1::TASK_UNSPECIFIED;
  std::vector<std::string> shown;
};

// Adds a command about one thing that has a number.
Command AddNumbered(const Command& parent, const char* name, const char* help, Target& target,
                    void (*run)(const Client&, const Console&, const Target&)) {
  const Command command = parent.Add(name, help, target, run);
  command.Require("ID", target.id, "Its number in the list");
  return command;
}

void AddEvaluations(const Command& root, Target& target) {
  const Command list = root.AddList("evaluations", "List, show, export or delete evaluations",
                                    &Client::ListEvaluations);
  const Command show =
      AddNumbered(list, "show", "Print an evaluation's figures", target,
                  [](auto& client, auto& console, auto& it) {
                    console.Show(client.GetEvaluation(it.id), OutputWidth(), it.shown);
                  });
  AddDetails(show, target.shown);
  AddNumbered(
      list, "export", "Print its split and predictions as CSV", target,
      [](auto& client, auto& console, auto& it) { ExportEvaluation(client, console, it.id); });
  AddNumbered(list, "html", "Print it as one HTML file, with charts", target,
              [](auto& client, auto&, auto& it) { RenderEvaluation(client, it.id); });
  AddNumbered(list, "delete", "Delete an evaluation", target,
              [](auto& client, auto& console, auto& it) {
                client.DeleteEvaluation(it.id);
                console.Say(absl::StrCat("Deleted evaluation ", it.id, "."));
              });
}

void AddOperations(const Command& root, Target& target) {
  const Command list = root.AddList("operations", "List, show, watch, cancel or delete long work",
                                    &Client::ListOperations);
  AddNumbered(
      list, "show", "Describe an operation", target,
      [](auto& client, auto& console, auto& it) { console.Show(client.GetOperation(it.id)); });
  AddNumbered(list, "watch", "Wait for an operation and print its result", target,
              [](auto& client, auto& console, auto& it) { Watch(client, console, it.id); });
  AddNumbered(
      list, "cancel", "Stop an operation", target,
      [](auto& client, auto& console, auto& it) { console.Show(client.CancelOperation(it.id)); });
  AddNumbered(list, "delete", "Forget an operation that is done; its result stays", target,
              [](auto& client, auto& console, auto& it) {
                client.DeleteOperation(it.id);
                console.Say(absl::StrCat("Deleted operation ", it.id, "."));
              });
}

void AddPresets(const Command& root, Target& target) {
  const Command show =
      root.AddList("presets", "List or show the built-in recipes", &Client::ListPresets)
          .Add("show", "Print a recipe, to edit and pass to --recipe", target,
               [](auto& client, auto& console, auto& it) {
                 ShowPreset(client, console, it.task, it.name.empty() ? "default" : it.name);
               });
  show.Task(target.task);
  show.Value("PRESET", "", target.name, "By default, default");
}

void AddStudies(const Command& root, Target& target) {
  const Command show =
      root.AddList("studies", "List or show the built-in studies", &Client::ListStudies)
          .Add("show", "Print a study, to edit and pass to --study", target,
               [](auto& client, auto& console, auto& it) {
                 ShowStudy(client, console, it.task, it.name);
               });
  show.Task(target.task);
  show.Require("STUDY", target.name, "Its name");
}

}  // namespace

void AddResultCommands(const Command& root) {
  auto& target = root.Keep<Target>();
  AddEvaluations(root, target);
  AddOperations(root, target);
  AddPresets(root, target);
  AddStudies(root, target);
}

}  // namespace maitre::cli
