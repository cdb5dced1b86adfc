// The commands about stored models.
#include "absl/strings/str_cat.h"
#include "clients/cli/grammar/command.h"

namespace maitre::cli {

void AddModelCommands(const Command& root) {
  auto& name = root.Keep<std::string>();
  const Command list = root.AddList("models", "List, show or delete models", &Client::ListModels);
  list.Add("show", "Describe a model", name,
           [](auto& client, auto& console, auto& it) { console.Show(client.GetModel(it)); })
      .Require("NAME", name, "NAME@VERSION, or NAME for the newest");
  const auto remove = [](auto& client, auto& console, auto& it) {
    client.DeleteModel(it);
    console.Say(absl::StrCat("Deleted model ", it, "."));
  };
  list.Add("delete", "Delete a model", name, remove)
      .Require("NAME", name, "NAME@VERSION, or NAME for every version");
}

}  // namespace maitre::cli
