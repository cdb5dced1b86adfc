#include "clients/cli/python_line.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/text_format.h"

namespace maitre::cli {
namespace {

namespace protobuf = google::protobuf;
using protobuf::FieldDescriptor;

// A Python string that can stand within a shell's single quotes.
std::string Literal(const std::string& text) {
  std::string literal = "\"";
  for (const unsigned char each : text) {
    if (each < ' ' || each == 0x7F || each == '\'' || each == '"' || each == '\\') {
      absl::StrAppendFormat(&literal, "\\x%02x", each);
    } else {
      literal += static_cast<char>(each);
    }
  }
  return literal + "\"";
}

std::vector<std::string> Keywords(const protobuf::Message& message);

// The value of a field, or the one at `index` if the field is repeated. It covers the types that an
// import's options have.
std::string Value(const protobuf::Message& message, const FieldDescriptor* field, int index = 0) {
  const protobuf::Reflection& fields = *message.GetReflection();
  const bool repeated = field->is_repeated();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
      return Literal(repeated ? fields.GetRepeatedString(message, field, index)
                              : fields.GetString(message, field));
    case FieldDescriptor::CPPTYPE_MESSAGE: {
      const protobuf::Message& inner = repeated ? fields.GetRepeatedMessage(message, field, index)
                                                : fields.GetMessage(message, field);
      if (!field->is_map()) return absl::StrCat("dict(", absl::StrJoin(Keywords(inner), ", "), ")");
      return absl::StrCat(Value(inner, inner.GetDescriptor()->map_key()), ": ",
                          Value(inner, inner.GetDescriptor()->map_value()));
    }
    case FieldDescriptor::CPPTYPE_ENUM:
      // Python takes an enum's name anywhere but in a map.
      return field->containing_type()->options().map_entry()
                 ? absl::StrCat(fields.GetEnumValue(message, field))
                 : Literal(std::string(fields.GetEnum(message, field)->name()));
    case FieldDescriptor::CPPTYPE_BOOL:
      return fields.GetBool(message, field) ? "True" : "False";
    default: {
      std::string number;
      protobuf::TextFormat::PrintFieldValueToString(message, field, repeated ? index : -1, &number);
      return number;
    }
  }
}

// The fields that are set, as Python's keyword arguments.
std::vector<std::string> Keywords(const protobuf::Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  std::vector<std::string> keywords;
  for (const FieldDescriptor* field : fields) {
    const int count = field->is_repeated() ? message.GetReflection()->FieldSize(message, field) : 1;
    std::vector<std::string> values;
    for (int i = 0; i < count; ++i) values.push_back(Value(message, field, i));
    const std::string list = absl::StrJoin(values, ", ");
    keywords.push_back(absl::StrCat(field->name(), "=",
                                    field->is_map()        ? absl::StrCat("{", list, "}")
                                    : field->is_repeated() ? absl::StrCat("[", list, "]")
                                                           : list));
  }
  return keywords;
}

std::vector<std::string> ConnectArguments(const Route& route) {
  std::vector<std::string> arguments = {Literal(route.address)};
  if (!route.token_file.empty()) {
    arguments.push_back(absl::StrCat("token=open(", Literal(route.token_file), ").read()"));
  }
  if (!route.ca_file.empty()) arguments.push_back("ca_file=" + Literal(route.ca_file));
  if (route.tls || route.plaintext)
    arguments.emplace_back(route.plaintext ? "tls=False" : "tls=True");
  return arguments;
}

}  // namespace

std::string PythonImportLine(const Route& route, const v1::ImportDatasetRequest::Start& start,
                             const std::vector<std::string>& paths) {
  std::vector<std::string> arguments = {Literal(start.dataset())};
  for (const std::string& path : paths) {
    arguments.push_back(Literal(path == "-" ? "/dev/stdin" : path));
  }
  v1::ImportDatasetRequest::Start options = start;
  options.clear_dataset();
  for (const std::string& keyword : Keywords(options)) arguments.push_back(keyword);
  return absl::StrCat("python3 -c 'import maitre; print(maitre.connect(",
                      absl::StrJoin(ConnectArguments(route), ", "), ").import_files(",
                      absl::StrJoin(arguments, ", "), "))'");
}

}  // namespace maitre::cli
