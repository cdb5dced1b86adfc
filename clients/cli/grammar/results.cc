// The commands about evaluations, operations, presets and studies.
#include <iostream>

#include "clients/cli/commands/commands.h"
#include "clients/cli/grammar/command.h"

namespace maitre::cli {
namespace {

template <typename Request>
void AddId(const Command& command, Request& request) {
  command.Value("ID", "", request, &Request::set_id, "Its ID, as the list shows it").Required();
}

void PrintHtml(const Client& client, const Console&, const v1::RenderEvaluationRequest& request) {
  // This bypasses Write: a browser runs the page's script only if every byte matches its hash.
  client.Stream<v1::RenderEvaluationResponse>(request,
                                              [](auto& part) { std::cout << part.html(); });
}

void AddEvaluations(const Command& root) {
  const Command list = root.AddList<v1::ListEvaluationsRequest>(
      "evaluations", "List, show, export or delete evaluations",
      &v1::ListEvaluationsResponse::evaluations);
  auto& get = root.NewOptions<v1::GetEvaluationRequest>();
  auto& shown = root.NewOptions<std::vector<std::string>>();
  const auto print = [&shown](const Client& client, const Console& console, auto& request) {
    console.Show(client.Call<v1::Evaluation>(request), OutputWidth(), shown);
  };
  const Command show = list.Add("show", "Print an evaluation's figures", get, print);
  AddId(show, get);
  AddDetails(show, shown);
  auto& csv = root.NewOptions<v1::ExportEvaluationRequest>();
  AddId(list.Add("export", "Print what was held out, and its predictions, as CSV", csv,
                 ExportEvaluation),
        csv);
  auto& html = root.NewOptions<v1::RenderEvaluationRequest>();
  AddId(list.Add("html", "Print an evaluation as one HTML file, with charts", html, PrintHtml),
        html);
  auto& remove = root.NewOptions<v1::DeleteEvaluationRequest>();
  AddId(list.AddDelete("evaluation", "Delete an evaluation", remove), remove);
}

void AddOperations(const Command& root) {
  const Command list = root.AddList<v1::ListOperationsRequest>(
      "operations", "List, show, watch, cancel or delete trainings and evaluations",
      &v1::ListOperationsResponse::operations);
  auto& get = root.NewOptions<v1::GetOperationRequest>();
  AddId(list.AddCall<v1::Operation>("show", "Describe an operation", get), get);
  const auto watch = [](auto& client, auto& console, auto& it) { Watch(client, console, it.id()); };
  AddId(list.Add("watch", "Wait for an operation and print its result", get, watch), get);
  auto& cancel = root.NewOptions<v1::CancelOperationRequest>();
  AddId(list.AddCall<v1::Operation>("cancel", "Stop an operation", cancel), cancel);
  auto& remove = root.NewOptions<v1::DeleteOperationRequest>();
  AddId(list.AddDelete("operation", "Delete a finished operation, but not its result", remove),
        remove);
}

// Names a preset or a study.
struct BuiltInName {
  v1::Task task = v1::TASK_UNSPECIFIED;
  std::string name = "default";
};

void AddPresets(const Command& root) {
  auto& preset = root.NewOptions<BuiltInName>();
  const auto print = [](auto& client, auto& console, auto& it) {
    console.PrintForEditing(FindPreset(client, it.task, it.name).recipe());
  };
  const Command list = root.AddList<v1::ListPresetsRequest>(
      "presets", "List or show the built-in recipes", &v1::ListPresetsResponse::presets);
  const Command show =
      list.Add("show", "Print a recipe, to edit and pass to --recipe", preset, print);
  show.Task(preset.task);
  show.Value("PRESET", "", preset.name, "The preset; if left out, the one named default");
}

void AddStudies(const Command& root) {
  auto& study = root.NewOptions<BuiltInName>();
  const auto print = [](auto& client, auto& console, auto& it) {
    console.PrintForEditing(FindStudy(client, it.task, it.name));
  };
  const Command list = root.AddList<v1::ListStudiesRequest>(
      "studies", "List or show the built-in plans for evaluations",
      &v1::ListStudiesResponse::studies);
  const Command show = list.Add("show", "Print a study, to edit and pass to --study", study, print);
  show.Task(study.task);
  show.Argument("STUDY", study.name, "The study's name");
}

}  // namespace

void AddResultCommands(const Command& root) {
  AddEvaluations(root);
  AddOperations(root);
  AddPresets(root);
  AddStudies(root);
}

}  // namespace maitre::cli
