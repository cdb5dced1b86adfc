// The commands about stored models, and the plugins that they are made of.
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/grammar/command.h"

namespace maitre::cli {
namespace {

template <typename Request>
void AddFromOption(const Command& command, Request& request) {
  command
      .Value("--from", "VERSION", request, &Request::set_from_version,
             "Fail unless the alias now points at this version")
      .Positive();
}

void AddPromote(const Command& models) {
  auto& request = models.NewOptions<v1::PromoteModelRequest>();
  const Command command = models.AddCall<v1::AliasMove>(
      "promote", "Point an alias, such as live, at a version", request);
  command.Argument("NAME", *request.mutable_name(), "The version: NAME@VERSION or NAME@ALIAS");
  command.Value("--alias", "ALIAS", *request.mutable_alias(), "The alias to move; by default live");
  const auto condition = [&request] { return request.mutable_if_better(); };
  command.Flag("--if-better", condition,
               "Fail unless an evaluation shows that it is significantly better");
  command
      .OnValue<int>(
          "--evaluation", "ID", [=](int id) { condition()->set_evaluation_id(id); },
          "Apply --if-better with this evaluation; by default the newest with both versions")
      .Positive();
  command.OnValue(
      "--metric", "NAME", [=](auto& metric) { condition()->set_metric(metric); },
      "Apply --if-better with this metric; by default error or auc");
  AddFromOption(command, request);
}

void AddRollBack(const Command& models) {
  auto& request = models.NewOptions<v1::RollBackModelRequest>();
  const Command command = models.AddCall<v1::AliasMove>(
      "rollback", "Point an alias back at its previous version", request);
  command.Argument("NAME", *request.mutable_name(), "The alias: NAME@ALIAS, or NAME for NAME@live");
  AddFromOption(command, request);
}

void AddPrune(const Command& models) {
  auto& request = models.NewOptions<v1::PruneModelRequest>();
  const Command command = models.AddCall<v1::PruneModelResponse>(
      "prune", "Delete old versions that no alias needs", request);
  command.Argument("NAME", *request.mutable_name(), "The model");
  command
      .Value("--keep", "N", request, &v1::PruneModelRequest::set_keep,
             "How many of the newest versions to keep")
      .Required()
      .Positive();
  command.Flag(
      "--dry-run", [&] { request.set_dry_run(true); }, "List the versions, but do not delete them");
}

void Unalias(const Client& client, const Console& console, const v1::DeleteAliasRequest& request) {
  client.Call<google::protobuf::Empty>(request);
  const bool was_live = absl::EndsWith(request.name(), "@live");
  console.Say(absl::StrCat("Removed the alias ", request.name(), ".",
                           was_live ? " The newest version now serves." : ""));
}

void ListPlugins(const Client& client, const Console& console,
                 const v1::ListPluginsRequest& request) {
  const auto plugins = client.Call<v1::ListPluginsResponse>(request);
  console.Show(std::vector(plugins.components().begin(), plugins.components().end()));
  for (const v1::ListPluginsResponse::Refusal& refusal : plugins.refusals()) {
    const std::string line = absl::StrCat("Refused ", refusal.file(), ": ", refusal.reason(), ".");
    console.json() ? Note(line) : console.Say("\n" + line);
  }
}

}  // namespace

void AddModelCommands(const Command& root) {
  const Command models = root.AddList<v1::ListModelsRequest>(
      "models", "List, show, promote, roll back, prune or delete models",
      &v1::ListModelsResponse::models);
  auto& get = root.NewOptions<v1::GetModelRequest>();
  models.AddCall<v1::Model>("show", "Describe a model, with its whole recipe", get)
      .Argument("NAME", *get.mutable_name(),
                "NAME@VERSION, NAME@ALIAS, or NAME for the version that serves");
  AddPromote(models);
  AddRollBack(models);
  auto& unalias = root.NewOptions<v1::DeleteAliasRequest>();
  models.Add("unalias", "Remove an alias and its history", unalias, Unalias)
      .Argument("NAME", *unalias.mutable_name(), "The alias, as NAME@ALIAS");
  AddPrune(models);
  auto& remove = root.NewOptions<v1::DeleteModelRequest>();
  models.AddDelete("model", "Delete a model", remove)
      .Argument("NAME", *remove.mutable_name(), "NAME@VERSION, or NAME for every version");
  root.Add("plugins", "List the components that a pipeline can use",
           root.NewOptions<v1::ListPluginsRequest>(), ListPlugins);
}

}  // namespace maitre::cli
