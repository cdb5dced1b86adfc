#include "storage/models/inventory.h"

#include "base/status.h"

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
    inventory.AddVersion(model);
  }
  for (const Row& row : history) inventory.AddToAlias(row.Text(0), row.Text(1), row.Int32(2));
  return inventory;
}

void Inventory::AddVersion(const Model& model) {
  MutableHistory({model.name}).push_back(model);
  MutableHistory({model.name, model.version}).push_back(model);
}

void Inventory::AddToAlias(const std::string& name, const std::string& alias, int32_t version) {
  const Model model = *Find({name, version});
  std::vector<Model>& history = MutableHistory({.name = name, .alias = alias});
  history.push_back(model);
  if (alias == kLiveAlias) histories_.at(name) = history;
}

std::vector<Inventory::Model>& Inventory::MutableHistory(const ModelName& reference) {
  const auto [found, is_new] = histories_.try_emplace(reference.ToString());
  if (is_new) references_[reference.name].push_back(found->first);
  return found->second;
}

absl::Span<const Inventory::Model> Inventory::History(absl::string_view reference) const {
  const auto found = histories_.find(reference);
  return found == histories_.end() ? absl::Span<const Model>() : found->second;
}

const Inventory::Model* Inventory::Find(const ModelName& model) const {
  const absl::Span<const Model> history = History(model.ToString());
  return history.empty() ? nullptr : &history.front();
}

absl::Span<const std::string> Inventory::ReferencesTo(absl::string_view name) const {
  const auto found = references_.find(name);
  return found == references_.end() ? absl::Span<const std::string>() : found->second;
}

}  // namespace maitre::storage
