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

}  // namespace

std::optional<Role> ParseRole(absl::string_view word) {
  if (word == "predict") return Role::kPredict;
  if (word == "admin") return Role::kAdmin;
  return std::nullopt;
}

Role RoleNeededFor(absl::string_view method) {
  return absl::c_linear_search(kOpenToPredict, method) ? Role::kPredict : Role::kAdmin;
}

}  // namespace maitre
