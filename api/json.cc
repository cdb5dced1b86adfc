#include "api/json.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/type_resolver_util.h"

namespace maitre {
namespace {

using google::protobuf::Message;
using google::protobuf::util::JsonPrintOptions;

// Several times what any message of the API needs.
constexpr int kDeepestNesting = 32;

// Protobuf 26 renamed the option.
void PrintDefaults(auto& options) {
  if constexpr (requires { options.always_print_fields_with_no_presence; }) {
    options.always_print_fields_with_no_presence = true;
  } else {
    options.always_print_primitive_fields = true;
  }
}

// The message's bytes, with the entries of each map in the order of their keys.
std::string SortedBytes(const Message& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&coded);
  }
  return bytes;
}

// MessageToJsonString would print a map in a different order on each run.
absl::StatusOr<std::string> ToJson(const Message& message, const JsonPrintOptions& options) {
  constexpr char kPrefix[] = "type.googleapis.com";
  static auto* const resolver = google::protobuf::util::NewTypeResolverForDescriptorPool(
      kPrefix, google::protobuf::DescriptorPool::generated_pool());
  std::string json;
  const auto status = google::protobuf::util::BinaryToJsonString(
      resolver, absl::StrCat(kPrefix, "/", message.GetDescriptor()->full_name()),
      SortedBytes(message), &json, options);
  if (!status.ok()) return absl::InternalError(status.ToString());
  return json;
}

// Protobuf limits the nesting of objects, but not that of arrays. It also takes single quotes.
bool IsTooDeep(absl::string_view json) {
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < json.size() && depth <= kDeepestNesting; ++i) {
    const char c = json[i];
    if (quote) {
      if (c == '\\') ++i;
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else {
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    }
  }
  return depth > kDeepestNesting;
}

std::string Shape(const google::protobuf::Descriptor& type) {
  std::vector<std::string> fields;
  for (int i = 0; i < type.field_count(); ++i) fields.emplace_back(type.field(i)->json_name());
  if (fields.empty()) return absl::StrCat("A ", type.name(), " is an empty JSON object.");
  return absl::StrCat("A ", type.name(),
                      " is a JSON object with any of: ", absl::StrJoin(fields, ", "), ".");
}

}  // namespace

absl::StatusOr<std::string> ToJsonLine(const Message& message) {
  JsonPrintOptions options;
  PrintDefaults(options);
  absl::StatusOr<std::string> json = ToJson(message, options);
  if (json.ok()) *json += '\n';
  return json;
}

absl::StatusOr<std::string> ToIndentedJson(const Message& message) {
  JsonPrintOptions options;
  options.add_whitespace = true;
  absl::StatusOr<std::string> json = ToJson(message, options);
  // Protobuf escapes ">" for the sake of web pages, which makes a pipeline hard to read.
  if (json.ok()) absl::StrReplaceAll({{R"(\\)", R"(\\)"}, {"\\u003e", ">"}}, &*json);
  return json;
}

absl::Status FromJson(absl::string_view json, Message& message) {
  std::string reason = absl::StrCat("the JSON is nested more than ", kDeepestNesting, " deep");
  if (!IsTooDeep(json)) {
    const auto status = google::protobuf::util::JsonStringToMessage(std::string(json), &message);
    if (status.ok()) return absl::OkStatus();
    reason = std::string(status.message());
  }
  return absl::InvalidArgumentError(
      absl::StrCat(absl::StripPrefix(reason, ": "), "\n", Shape(*message.GetDescriptor())));
}

}  // namespace maitre
