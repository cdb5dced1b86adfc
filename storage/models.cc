#include "storage/models.h"

#include <libpq-fe.h>

#include <utility>

#include "absl/strings/numbers.h"
#include "engine/records/status.h"
#include "storage/names.h"

namespace maitre::storage {
namespace {

// Bounds the copies that libpq and PostgreSQL make of each value.
constexpr size_t kChunkBytes = size_t{4} << 20;

constexpr int kTextFormat = 0;
constexpr int kBinaryFormat = 1;

constexpr char kSelect[] =
    "SELECT id, description, name, version, revision, create_time FROM models ";

absl::StatusOr<v1::Model> ToModel(const Row& row) {
  v1::Model model;
  RETURN_IF_ERROR(row.Json(1, model));
  model.set_name(row.Text(2));
  model.set_version(row.Int32(3));
  model.set_revision(row.Int32(4));
  *model.mutable_create_time() = row.Time(5);
  return model;
}

absl::Status WriteChunk(Transaction& transaction, int64_t model_id, size_t ordinal,
                        absl::string_view bytes) {
  const std::string keys[] = {absl::StrCat(model_id), absl::StrCat(ordinal)};
  const char* const values[] = {keys[0].c_str(), keys[1].c_str(), bytes.data()};
  const int lengths[] = {0, 0, static_cast<int>(bytes.size())};
  const int formats[] = {kTextFormat, kTextFormat, kBinaryFormat};
  const RawResult result(PQexecParams(transaction.raw(),
                                      "INSERT INTO model_chunks VALUES ($1, $2, $3)", 3, nullptr,
                                      values, lengths, formats, kTextFormat));
  return RawStatus(transaction.raw(), result.get());
}

absl::Status AppendChunk(Transaction& transaction, int64_t model_id, int ordinal,
                         std::string& artifact) {
  const std::string keys[] = {absl::StrCat(model_id), absl::StrCat(ordinal)};
  const char* const values[] = {keys[0].c_str(), keys[1].c_str()};
  const RawResult result(PQexecParams(
      transaction.raw(), "SELECT bytes FROM model_chunks WHERE model_id = $1 AND ordinal = $2", 2,
      nullptr, values, nullptr, nullptr, kBinaryFormat));
  RETURN_IF_ERROR(RawStatus(transaction.raw(), result.get()));
  if (PQntuples(result.get()) == 0) {
    return absl::DataLossError("a part of the stored model is missing; train it again");
  }
  artifact.append(PQgetvalue(result.get(), 0, 0), PQgetlength(result.get(), 0, 0));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ModelName> ModelName::Parse(absl::string_view text) {
  const size_t at = text.find('@');
  ModelName model{.name = std::string(text.substr(0, at))};
  RETURN_IF_ERROR(CheckName("model", model.name));
  if (at == absl::string_view::npos) return model;
  if (!absl::SimpleAtoi(text.substr(at + 1), &model.version.emplace()) || *model.version < 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("a model's version is a number from 1, as in ", model.name, "@1"));
  }
  return model;
}

std::string ModelName::ToString() const {
  return version ? absl::StrCat(name, "@", *version) : name;
}

absl::Status ModelName::NotFound() const {
  return absl::NotFoundError(absl::StrCat("there is no model \"", ToString(),
                                          "\"; train one, or list the models that there are"));
}

absl::StatusOr<v1::Model> AddModel(Transaction& transaction, v1::Model description,
                                   DatasetRevision trained_on, absl::string_view artifact) {
  const std::string name = std::exchange(*description.mutable_name(), "");
  description.set_size_bytes(static_cast<int64_t>(artifact.size()));
  ASSIGN_OR_RETURN(const Rows added, transaction.Query(R"(
      WITH dataset AS (SELECT id FROM datasets WHERE id = $2 FOR KEY SHARE),
      numbered AS (
        INSERT INTO model_names SELECT $1, 1 FROM dataset
        ON CONFLICT (name) DO UPDATE SET last_version = model_names.last_version + 1
        RETURNING name, last_version)
      INSERT INTO models (name, version, dataset_id, revision, description)
      SELECT name, last_version, $2, $3, $4 FROM numbered
      RETURNING id, description, name, version, revision, create_time)",
                                                       name, trained_on.dataset_id,
                                                       trained_on.revision, description));
  if (added.empty()) {
    return absl::NotFoundError(
        absl::StrCat("the dataset \"", description.dataset(), "\" was deleted during training"));
  }
  for (size_t i = 0; i * kChunkBytes < artifact.size(); ++i) {
    RETURN_IF_ERROR(WriteChunk(transaction, added[0].Int64(0), i,
                               artifact.substr(i * kChunkBytes, kChunkBytes)));
  }
  return ToModel(added[0]);
}

absl::StatusOr<v1::Model> GetModel(Database& database, const ModelName& model) {
  const std::string sql = absl::StrCat(
      kSelect, "WHERE name = $1 AND version = coalesce($2, version) ORDER BY version DESC LIMIT 1");
  ASSIGN_OR_RETURN(const Rows rows, database.Read(sql, model.name, model.version));
  if (rows.empty()) return model.NotFound();
  return ToModel(rows[0]);
}

absl::StatusOr<Listed<v1::Model>> ListModels(Database& database, int32_t page_size,
                                             absl::string_view page_token) {
  ASSIGN_OR_RETURN(const Page page, Page::Parse("models", page_size, page_token));
  return ListNewestFirst(database, kSelect, page, ToModel);
}

absl::Status DeleteModel(Database& database, const ModelName& model) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  ASSIGN_OR_RETURN(
      const Rows deleted,
      transaction.Query(
          "DELETE FROM models WHERE name = $1 AND version = coalesce($2, version) RETURNING id",
          model.name, model.version));
  if (deleted.empty()) return model.NotFound();
  RETURN_IF_ERROR(transaction.Announce());
  return transaction.Commit();
}

absl::StatusOr<std::string> LoadArtifact(Database& database, int64_t model_id) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kRead));
  ASSIGN_OR_RETURN(const Rows sizes, transaction.Query(R"(
      SELECT count(ordinal), sum(length(bytes))
      FROM models LEFT JOIN model_chunks ON model_id = id WHERE id = $1 GROUP BY id)",
                                                       model_id));
  if (sizes.empty()) return absl::NotFoundError("the model has just been deleted");
  std::string artifact;
  artifact.reserve(sizes[0].Int64(1));
  for (int i = 0; i < sizes[0].Int32(0); ++i) {
    RETURN_IF_ERROR(AppendChunk(transaction, model_id, i, artifact));
  }
  return artifact;
}

}  // namespace maitre::storage
