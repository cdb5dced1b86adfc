#include "server/operations/materials.h"

#include "base/status.h"
#include "engine/taste/evaluation/stored_answers.h"
#include "storage/datasets/datasets.h"
#include "storage/models/inventory.h"
#include "storage/models/models.h"

namespace maitre {

absl::StatusOr<Materials> LoadMaterials(storage::Database& database,
                                        const v1::EvaluateRequest& request) {
  Materials materials;
  if (const v1::HoursProtocol& protocol = request.protocol().hours(); protocol.has_test_dataset()) {
    ASSIGN_OR_RETURN(const auto dataset, storage::GetDataset(database, protocol.test_dataset()));
    ASSIGN_OR_RETURN(materials.test_data, storage::LoadReviews(database, dataset.newest()));
    materials.test_dataset_id = dataset.newest().dataset_id;
    materials.test_revision = dataset.newest().revision;
  }
  for (const v1::Candidate& candidate : request.candidates()) {
    if (!candidate.has_model()) continue;
    ASSIGN_OR_RETURN(const auto name, storage::ModelName::Parse(candidate.model()));
    ASSIGN_OR_RETURN(const v1::Model description, storage::GetModel(database, name));
    ASSIGN_OR_RETURN(const auto inventory, storage::Inventory::Read(database));
    const storage::Inventory::Model* stored = inventory.Find(name);
    if (stored == nullptr) return name.NotFound();
    Materials::Model& model = materials.models[candidate.model()];
    model.recipe = description.recipe();
    ASSIGN_OR_RETURN(model.artifact, storage::LoadArtifact(database, stored->id));
    if (request.task() != v1::TASTE) continue;
    const storage::DatasetRevision data = {description.dataset_id(), description.revision()};
    ASSIGN_OR_RETURN(const Snapshot trained_on, storage::LoadRatings(database, data));
    AddVisits(trained_on, materials.seen_visits);
  }
  return materials;
}

}  // namespace maitre
