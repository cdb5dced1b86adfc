#include "clients/cli/json.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "clients/cli/failure.h"
#include "google/protobuf/util/json_util.h"

namespace maitre::cli {
namespace {

using google::protobuf::util::JsonPrintOptions;

std::string ToJson(const google::protobuf::Message& message, const JsonPrintOptions& options) {
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw Failure(ExitCode::kFailed, status.ToString());
  return json;
}

}  // namespace

std::string JsonLine(const google::protobuf::Message& message) {
  JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  return ToJson(message, options) + "\n";
}

std::string IndentedJson(const google::protobuf::Message& message) {
  JsonPrintOptions options;
  options.add_whitespace = true;
  // Protobuf escapes ">" for the sake of web pages, which makes a pipeline hard to read.
  return absl::StrReplaceAll(ToJson(message, options), {{R"(\\)", R"(\\)"}, {"\\u003e", ">"}});
}

void ParseJson(absl::string_view json, absl::string_view where,
               google::protobuf::Message& message) {
  const auto status = google::protobuf::util::JsonStringToMessage(std::string(json), &message);
  if (status.ok()) return;
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  std::vector<std::string> fields;
  for (int i = 0; i < type.field_count(); ++i) fields.push_back(type.field(i)->json_name());
  const std::string reason(status.message());
  throw Failure(ExitCode::kBadInput,
                absl::StrCat(where, ": ", absl::StripPrefix(reason, ": "), "\nA ", type.name(),
                             " is a JSON object with any of: ", absl::StrJoin(fields, ", "), "."));
}

}  // namespace maitre::cli
