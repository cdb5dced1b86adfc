// The commands about stored models, and the plugins that they are made of.
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/grammar/command.h"

namespace maitre::cli {
namespace {

// Adds --from.
void AddFrom(const Command& command, auto& request) {
  const auto set = [&request](int version) { request.set_from_version(version); };
  command.Take<int>("--from", "VERSION", set, "Only if the alias points at this version")
      .Positive();
}

void AddPromote(const Command& models) {
  auto& request = models.Keep<v1::PromoteModelRequest>();
  const Command command = models.Add(
      "promote", "Point an alias at a version", request,
      [](auto& client, auto& console, auto& it) { console.Show(client.PromoteModel(it)); });
  command.Require("NAME", *request.mutable_name(), "NAME@VERSION, or NAME@ALIAS");
  command.Value("--alias", "ALIAS", *request.mutable_alias(), "By default live");
  const auto condition = [&request] { return request.mutable_if_better(); };
  command.Flag("--if-better", condition,
               "Only if an evaluation shows that it beats the current one by more than luck");
  command
      .Take<int>(
          "--evaluation", "ID", [=](int id) { condition()->set_evaluation_id(id); },
          "The same, by this evaluation; by default the newest of the two")
      .Positive();
  command.Take<std::string>(
      "--metric", "NAME", [=](const std::string& metric) { condition()->set_metric(metric); },
      "The same, by this metric; by default error or auc");
  AddFrom(command, request);
}

void AddRollBack(const Command& models) {
  auto& request = models.Keep<v1::RollBackModelRequest>();
  const Command command = models.Add(
      "rollback", "Point an alias at the version that it had before", request,
      [](auto& client, auto& console, auto& it) { console.Show(client.RollBackModel(it)); });
  command.Require("NAME", *request.mutable_name(), "NAME@ALIAS, or NAME for live");
  AddFrom(command, request);
}

void AddPrune(const Command& models) {
  auto& request = models.Keep<v1::PruneModelRequest>();
  const Command command = models.Add(
      "prune", "Delete old versions that no alias needs", request,
      [](auto& client, auto& console, auto& it) { console.Show(client.PruneModel(it)); });
  command.Require("NAME", *request.mutable_name(), "The model");
  command
      .Take<int>(
          "--keep", "N", [&request](int keep) { request.set_keep(keep); },
          "How many of the newest to keep")
      .Required()
      .Positive();
  command.Flag(
      "--dry-run", [&request] { request.set_dry_run(true); }, "Say which, and delete none");
}

void Unalias(const Client& client, const Console& console, const std::string& name) {
  client.DeleteAlias(name);
  console.Say(absl::StrCat("Removed the alias ", name, ".",
                           absl::EndsWith(name, "@live") ? " The newest version now serves." : ""));
}

void Delete(const Client& client, const Console& console, const std::string& name) {
  client.DeleteModel(name);
  console.Say(absl::StrCat("Deleted model ", name, "."));
}

void ListPlugins(const Client& client, const Console& console, const std::string&) {
  const v1::ListPluginsResponse plugins = client.ListPlugins();
  console.Show(std::vector(plugins.components().begin(), plugins.components().end()));
  for (const v1::ListPluginsResponse::Refusal& refusal : plugins.refusals()) {
    const std::string line = absl::StrCat("Refused ", refusal.file(), ": ", refusal.reason(), ".");
    console.json() ? Note(line) : console.Say("\n" + line);
  }
}

}  // namespace

void AddModelCommands(const Command& root) {
  auto& name = root.Keep<std::string>();
  const Command models = root.AddList(
      "models", "List, show, promote, roll back, prune or delete models", &Client::ListModels);
  models
      .Add("show", "Describe a model", name,
           [](auto& client, auto& console, auto& it) { console.Show(client.GetModel(it)); })
      .Require("NAME", name, "NAME@VERSION, NAME@ALIAS, or NAME for live or else the newest");
  AddPromote(models);
  AddRollBack(models);
  models.Add("unalias", "Remove an alias and its history", name, Unalias)
      .Require("NAME", name, "NAME@ALIAS");
  AddPrune(models);
  models.Add("delete", "Delete a model", name, Delete)
      .Require("NAME", name, "NAME@VERSION, or NAME for every version");
  root.Add("plugins", "List the components that a pipeline can name", name, ListPlugins);
}

}  // namespace maitre::cli
