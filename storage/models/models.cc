#include "storage/models/models.h"

#include <libpq-fe.h>

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "google/protobuf/empty.pb.h"
#include "storage/names.h"
#include "storage/postgres/parallel.h"

namespace maitre::storage {
namespace {

// Bounds the copies that libpq and PostgreSQL make of each value.
constexpr size_t kChunkBytes = size_t{1} << 20;

constexpr int kTextFormat = 0;
constexpr int kBinaryFormat = 1;

constexpr char kSelect[] = R"(
    SELECT id, description, name, version, revision, create_time, aliases, dataset_id
    FROM models LEFT JOIN (SELECT model_id, string_agg(alias, ' ' ORDER BY alias) AS aliases
                           FROM alias_history WHERE place = 1 GROUP BY model_id) AS aliased
                ON model_id = id )";

size_t ChunksIn(size_t bytes) { return (bytes + kChunkBytes - 1) / kChunkBytes; }

absl::StatusOr<v1::Model> ToModel(const Row& row) {
  v1::Model model;
  RETURN_IF_ERROR(row.Json(1, model));
  model.set_name(row.Text(2));
  model.set_version(row.Int32(3));
  model.set_dataset_id(row.Int64(7));
  model.set_revision(row.Int32(4));
  *model.mutable_create_time() = row.Time(5);
  for (const absl::string_view alias : absl::StrSplit(row.Text(6), ' ', absl::SkipEmpty())) {
    model.add_aliases(std::string(alias));
  }
  return model;
}

absl::Status WriteChunk(Transaction& transaction, int32_t operation_id, size_t ordinal,
                        absl::string_view bytes) {
  const std::string keys[] = {absl::StrCat(operation_id), absl::StrCat(ordinal)};
  const char* const values[] = {keys[0].c_str(), keys[1].c_str(), bytes.data()};
  constexpr char kInsert[] = R"(
      INSERT INTO model_chunks (operation_id, ordinal, bytes) VALUES ($1, $2, $3)
      ON CONFLICT DO NOTHING)";
  const int lengths[] = {0, 0, static_cast<int>(bytes.size())};
  const int formats[] = {kTextFormat, kTextFormat, kBinaryFormat};
  const RawResult result(
      PQexecParams(transaction.raw(), kInsert, 3, nullptr, values, lengths, formats, kTextFormat));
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

// Deletes the models for which an SQL condition holds, and counts them. Their names must be locked.
absl::StatusOr<size_t> DeleteWhere(Transaction& transaction, absl::string_view condition,
                                   const auto&... values) {
  const std::string find = absl::StrCat(
      "SELECT name, version, alias FROM alias_history WHERE place = 1 AND model_id IN "
      "(SELECT id FROM models WHERE ",
      condition, ") ORDER BY name, alias");
  ASSIGN_OR_RETURN(const Rows aliased, transaction.Query(find, values...));
  if (!aliased.empty()) {
    return absl::FailedPreconditionError(absl::Substitute(
        "$0@$1 has the alias \"$2\", so it cannot be deleted; first promote another version, or "
        "remove the alias with: maitre models unalias $0@$2",
        aliased[0].Text(0), aliased[0].Text(1), aliased[0].Text(2)));
  }
  ASSIGN_OR_RETURN(const Rows deleted, transaction.Query(absl::StrCat("DELETE FROM models WHERE ",
                                                                      condition, " RETURNING id"),
                                                         values...));
  return deleted.size();
}

}  // namespace

absl::Status CheckAlias(absl::string_view alias) {
  if (!alias.empty() && absl::ascii_isalpha(alias.front()))
    return CheckName("model's alias", alias);
  return absl::InvalidArgumentError("an alias starts with a letter, as \"live\" does");
}

absl::StatusOr<ModelName> ModelName::Parse(absl::string_view text) {
  const size_t at = text.find('@');
  ModelName model{.name = std::string(text.substr(0, at))};
  RETURN_IF_ERROR(CheckName("model", model.name));
  if (at == absl::string_view::npos) return model;
  const absl::string_view rest = text.substr(at + 1);
  if (!rest.empty() && absl::ascii_isalpha(rest.front())) {
    RETURN_IF_ERROR(CheckAlias(model.alias.emplace(rest)));
  } else if (!absl::SimpleAtoi(rest, &model.version.emplace()) || *model.version < 1) {
    return absl::InvalidArgumentError(absl::Substitute(
        "a model's version is a number from 1, as in $0@1, or an alias, as in $0@live",
        model.name));
  }
  return model;
}

std::string ModelName::ToString() const {
  if (alias) return absl::StrCat(name, "@", *alias);
  return version ? absl::StrCat(name, "@", *version) : name;
}

absl::Status ModelName::NotFound() const {
  return absl::NotFoundError(absl::StrCat("there is no model \"", ToString(), "\"; ",
                                          alias ? "promote a version to that alias" : "train one",
                                          ", or list the models that there are"));
}

absl::Status StageArtifact(const Database& database, int32_t operation_id,
                           absl::string_view artifact,
                           absl::FunctionRef<absl::StatusOr<Transaction>()> begin) {
  ASSIGN_OR_RETURN(Transaction own, begin());
  return RunInParallel(database, ChunksIn(artifact.size()), std::move(own), begin,
                       [&](Transaction& writer, size_t i) {
                         return WriteChunk(writer, operation_id, i,
                                           artifact.substr(i * kChunkBytes, kChunkBytes));
                       });
}

absl::Status DropStaged(Transaction& transaction, int32_t operation_id) {
  return transaction.Run("DELETE FROM model_chunks WHERE operation_id = $1", operation_id);
}

absl::StatusOr<v1::Model> AddModel(Transaction& transaction, v1::Model description,
                                   DatasetRevision trained_on, int32_t operation_id) {
  const std::string name = std::exchange(*description.mutable_name(), "");
  ASSIGN_OR_RETURN(const Rows added,
                   transaction.Query(R"(
      WITH dataset AS (SELECT id FROM datasets WHERE id = $2 FOR KEY SHARE),
      numbered AS (
        INSERT INTO model_names SELECT $1, 1 FROM dataset
        ON CONFLICT (name) DO UPDATE SET last_version = model_names.last_version + 1
        RETURNING name, last_version)
      INSERT INTO models (name, version, dataset_id, revision, description, operation_id)
      SELECT name, last_version, $2, $3, $4, $5 FROM numbered
      RETURNING id, description, name, version, revision, create_time, NULL, dataset_id)",
                                     name, trained_on.dataset_id, trained_on.revision, description,
                                     operation_id));
  if (added.empty()) {
    return absl::NotFoundError(
        absl::StrCat("the dataset \"", description.dataset(), "\" was deleted during training"));
  }
  ASSIGN_OR_RETURN(const Rows moved, transaction.Query(R"(
      UPDATE model_chunks SET model_id = $1, operation_id = NULL WHERE operation_id = $2
      RETURNING 1)",
                                                       added[0].Int64(0), operation_id));
  if (moved.size() != ChunksIn(description.size_bytes()))
    return absl::UnavailableError("the database lost a part of the model before it was published");
  return ToModel(added[0]);
}

absl::StatusOr<v1::Model> GetModel(Database& database, const ModelName& model) {
  const std::string sql = absl::StrCat(kSelect, R"(
      WHERE name = $1 AND version = coalesce($2, version)
        AND ($3::text IS NULL OR $3 = ANY (string_to_array(aliases, ' ')))
      ORDER BY $4 = ANY (string_to_array(aliases, ' ')) IS TRUE DESC, version DESC LIMIT 1)");
  ASSIGN_OR_RETURN(const Rows rows,
                   database.Read(sql, model.name, model.version, model.alias, kLiveAlias));
  if (rows.empty()) return model.NotFound();
  return ToModel(rows[0]);
}

absl::StatusOr<v1::ListModelsResponse> ListModels(Database& database,
                                                  const v1::ListModelsRequest& request) {
  ASSIGN_OR_RETURN(const Page page,
                   Page::Parse("models", request.page_size(), request.page_token()));
  return ListNewestFirst(database, kSelect, page, ToModel, &v1::ListModelsResponse::mutable_models);
}

absl::Status DeleteModel(Database& database, const ModelName& model, const Receipt& receipt) {
  if (model.alias) {
    return absl::FailedPreconditionError(
        absl::StrCat("a version with an alias cannot be deleted. To remove only the alias: maitre "
                     "models unalias ",
                     model.ToString()));
  }
  ASSIGN_OR_RETURN(Transaction transaction, LockModel(database, model.name));
  ASSIGN_OR_RETURN(const size_t count,
                   DeleteWhere(transaction, "name = $1 AND version = coalesce($2, version)",
                               model.name, model.version));
  if (count == 0) return model.NotFound();
  RETURN_IF_ERROR(transaction.Announce());
  return CommitWithAnswer(transaction, receipt, google::protobuf::Empty());
}

absl::Status DeleteModelsOf(Transaction& transaction, int64_t dataset_id) {
  RETURN_IF_ERROR(transaction.Run(R"(
      SELECT 1 FROM model_names WHERE name IN (SELECT name FROM models WHERE dataset_id = $1)
      ORDER BY name FOR UPDATE)",
                                  dataset_id));
  return DeleteWhere(transaction, "dataset_id = $1", dataset_id).status();
}

absl::StatusOr<Transaction> LockModel(Database& database, const std::string& name) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kWrite));
  RETURN_IF_ERROR(transaction.Run("SELECT 1 FROM model_names WHERE name = $1 FOR UPDATE", name));
  return transaction;
}

absl::StatusOr<std::string> LoadArtifact(Database& database, int64_t model_id) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin(Access::kRead));
  ASSIGN_OR_RETURN(const Rows sizes, transaction.Query(R"(
      SELECT count(ordinal), sum(length(bytes))
      FROM models LEFT JOIN model_chunks ON model_id = models.id
      WHERE models.id = $1 GROUP BY models.id)",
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
