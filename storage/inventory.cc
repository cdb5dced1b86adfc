#include "storage/inventory.h"

#include "engine/records/status.h"

namespace maitre::storage {

absl::StatusOr<Inventory> Inventory::Read(Database& database) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kRead));
  ASSIGN_OR_RETURN(const Rows datasets, transaction.Query(R"(
      SELECT name, id, revision, (
               SELECT (extract(epoch FROM create_time) * 1e6)::bigint FROM revisions
               WHERE dataset_id = id AND revision = datasets.revision),
             business_count, review_count, event_count
      FROM datasets)"));
  ASSIGN_OR_RETURN(const Rows models, transaction.Query(R"(
      SELECT models.id, models.name, version, description ->> 'task', datasets.name,
             description ->> 'sizeBytes', (SELECT max(id) FROM promotions WHERE model_id = models.id)
      FROM models JOIN datasets ON datasets.id = dataset_id ORDER BY version DESC)"));
  ASSIGN_OR_RETURN(
      const Rows history,
      transaction.Query("SELECT name, alias, version FROM alias_history ORDER BY place"));

  Inventory inventory;
  for (const Row& row : datasets) {
    inventory.datasets[row.Text(0)] = {
        {row.Int64(1), row.Int32(2), row.Int64(3)}, row.Int64(4), row.Int64(5), row.Int64(6)};
  }
  for (const Row& row : models) {
    Model model{.id = row.Int64(0),
                .name = row.Text(1),
                .version = row.Int32(2),
                .dataset = row.Text(4),
                .size_bytes = row.Int64(5),
                .last_promotion = row.Int64(6)};
    v1::Task_Parse(row.Text(3), &model.task);
    inventory.models[model.name].push_back(model);
    inventory.models[model.Spelling()] = {model};
  }
  for (const Row& row : history) {
    const Model model = *inventory.Find({row.Text(0), row.Int32(2)});
    const ModelName alias = {.name = model.name, .alias = row.Text(1)};
    std::vector<Model>& lineage = inventory.models[alias.ToString()];
    lineage.push_back(model);
    if (alias.alias != kLiveAlias) continue;
    std::vector<Model>& bare = inventory.models.at(model.name);
    if (lineage.size() == 1) bare.clear();
    bare.push_back(model);
  }
  return inventory;
}

absl::Span<const Inventory::Model> Inventory::Lineage(absl::string_view spelling) const {
  const auto found = models.find(spelling);
  return found == models.end() ? absl::Span<const Model>() : found->second;
}

const Inventory::Model* Inventory::Find(const ModelName& model) const {
  const absl::Span<const Model> lineage = Lineage(model.ToString());
  return lineage.empty() ? nullptr : &lineage.front();
}

}  // namespace maitre::storage
