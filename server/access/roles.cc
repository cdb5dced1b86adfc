#include "server/access/roles.h"

#include "absl/algorithm/container.h"

namespace maitre {
namespace {

// These change nothing, and list no dataset, model or user.
constexpr absl::string_view kOpenToPredict[] = {
    "/maitre.v1.PredictionService/Recommend",
    "/maitre.v1.PredictionService/BatchRecommend",
    "/maitre.v1.PredictionService/PredictHours",
    "/maitre.v1.PredictionService/BatchPredictHours",
    "/maitre.v1.PredictionService/PredictRecordHours",
    "/maitre.v1.PredictionService/Ping",
    "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
};

// What an app's backend and a listings clerk need. These search, and change or remove single
// records. None reads reviews in bulk, removes anything from earlier revisions, or changes which
// model answers.
constexpr absl::string_view kOpenToEdit[] = {
    "/maitre.v1.DatasetService/AddEvents",      "/maitre.v1.DatasetService/AddReviews",
    "/maitre.v1.DatasetService/GetDataset",     "/maitre.v1.DatasetService/ListBusinesses",
    "/maitre.v1.DatasetService/ListDatasets",   "/maitre.v1.DatasetService/ListUsers",
    "/maitre.v1.DatasetService/RecordVerdicts", "/maitre.v1.DatasetService/UpdateBusiness",
    "/maitre.v1.PredictionService/AuditHours",  "/maitre.v1.ResultService/GetModel",
    "/maitre.v1.ResultService/ListModels",      "/maitre.v1.RemovalService/RemoveRecords",
};

// In the order of Role.
constexpr absl::string_view kNames[] = {"predict", "edit", "admin"};

}  // namespace

std::optional<Role> ParseRole(absl::string_view word) {
  for (const Role role : {Role::kPredict, Role::kEdit, Role::kAdmin}) {
    if (word == NameOf(role)) return role;
  }
  return std::nullopt;
}

absl::string_view NameOf(Role role) { return kNames[static_cast<int>(role)]; }

Role RoleNeededFor(absl::string_view method) {
  if (absl::c_linear_search(kOpenToPredict, method)) return Role::kPredict;
  return absl::c_linear_search(kOpenToEdit, method) ? Role::kEdit : Role::kAdmin;
}

}  // namespace maitre
