#include "clients/cli/json.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "api/json.h"
#include "clients/cli/failure.h"

namespace maitre::cli {
namespace {

std::string OrThrow(absl::StatusOr<std::string> json) {
  if (!json.ok()) throw Failure(ExitCode::kFailed, std::string(json.status().message()));
  return *std::move(json);
}

}  // namespace

std::string JsonLine(const google::protobuf::Message& message) {
  return OrThrow(ToJsonLine(message));
}

std::string IndentedJson(const google::protobuf::Message& message) {
  return OrThrow(ToIndentedJson(message));
}

void ParseJson(absl::string_view json, absl::string_view where,
               google::protobuf::Message& message) {
  const absl::Status status = FromJson(json, message);
  if (!status.ok()) throw Failure(ExitCode::kBadInput, absl::StrCat(where, ": ", status.message()));
}

}  // namespace maitre::cli
