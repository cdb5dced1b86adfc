#include "server/serving/pin.h"

#include "engine/records/status.h"
#include "storage/names.h"

namespace maitre {

absl::string_view DefaultModelName(v1::Task task) { return task == v1::HOURS ? "hours" : "taste"; }

absl::Status CheckTask(absl::string_view name, v1::Task task, v1::Task wanted) {
  if (task == wanted) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("\"", name, "\" is a model of ", DefaultModelName(task), ", not of ",
                   DefaultModelName(wanted), "; name another model"));
}

absl::StatusOr<Pin> Pin::Choose(const storage::Inventory& inventory, const Wanted& wanted) {
  ASSIGN_OR_RETURN(const storage::ModelName name,
                   storage::ModelName::Parse(wanted.model.empty() ? DefaultModelName(wanted.task)
                                                                  : wanted.model));
  const storage::Inventory::Model* model = inventory.Find(name);
  if (model == nullptr) return name.NotFound();
  RETURN_IF_ERROR(CheckTask(model->name, model->task, wanted.task));

  const std::string dataset = wanted.dataset.empty() ? model->dataset : std::string(wanted.dataset);
  const auto found = inventory.datasets.find(dataset);
  if (found == inventory.datasets.end()) {
    RETURN_IF_ERROR(storage::CheckName("dataset", dataset));
    return absl::NotFoundError(absl::StrCat("there is no dataset \"", dataset,
                                            "\"; import it, or list the datasets that there are"));
  }

  Pin pin{.model_id = model->id, .data = found->second};
  pin.provenance.set_model(model->name);
  pin.provenance.set_model_version(model->version);
  pin.provenance.set_dataset(dataset);
  pin.provenance.set_revision(pin.data.revision);
  return pin;
}

}  // namespace maitre
