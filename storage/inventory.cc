#include "storage/inventory.h"

#include "engine/records/status.h"

namespace maitre::storage {

absl::StatusOr<Inventory> Inventory::Read(Database& database) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kRead));
  ASSIGN_OR_RETURN(const Rows datasets,
                   transaction.Query("SELECT name, id, revision FROM datasets"));
  ASSIGN_OR_RETURN(const Rows models, transaction.Query(R"(
      SELECT models.id, models.name, version, description ->> 'task', datasets.name
      FROM models JOIN datasets ON datasets.id = dataset_id)"));

  Inventory inventory;
  for (const Row& row : datasets) inventory.datasets[row.Text(0)] = {row.Int64(1), row.Int32(2)};
  for (const Row& row : models) {
    Model model{
        .id = row.Int64(0), .name = row.Text(1), .version = row.Int32(2), .dataset = row.Text(4)};
    v1::Task_Parse(row.Text(3), &model.task);
    inventory.models[model.name][model.version] = model;
  }
  return inventory;
}

const Inventory::Model* Inventory::Find(const ModelName& model) const {
  const auto named = models.find(model.name);
  if (named == models.end()) return nullptr;
  const std::map<int32_t, Model>& versions = named->second;
  const auto found = versions.find(model.version.value_or(versions.rbegin()->first));
  return found == versions.end() ? nullptr : &found->second;
}

}  // namespace maitre::storage
