#include "engine/pipeline/parameter.h"

#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "engine/pipeline/spelling.h"

namespace maitre {
namespace {

absl::StatusOr<double> ParseValue(const MaitreParameter& parameter, const std::string& text) {
  double number = 0;
  bool allowed = text.find('\0') == std::string::npos;
  if (parameter.type == MAITRE_CHOICE) {
    const std::vector<std::string> choices = absl::StrSplit(parameter.choices, '|');
    allowed = absl::c_linear_search(choices, text);
  } else if (parameter.type != MAITRE_TEXT) {
    allowed = absl::SimpleAtod(text, &number) && parameter.minimum <= number &&
              number <= parameter.maximum &&
              (parameter.type == MAITRE_NUMBER || number == std::floor(number));
  }
  if (allowed) return number;
  return absl::InvalidArgumentError(
      absl::StrCat(parameter.name, " must be ", AllowedValues(parameter), ", not \"", text, "\""));
}

}  // namespace

std::string AllowedValues(const MaitreParameter& parameter) {
  if (parameter.type == MAITRE_TEXT) return "any text";
  if (parameter.type == MAITRE_CHOICE)
    return absl::StrReplaceAll(parameter.choices, {{"|", " or "}});
  return absl::StrCat(parameter.type == MAITRE_INTEGER ? "an integer" : "a number", " from ",
                      parameter.minimum, " to ", parameter.maximum);
}

absl::StatusOr<std::vector<Value>> CheckValues(
    absl::string_view owner, absl::Span<const MaitreParameter> declared,
    const google::protobuf::Map<std::string, std::string>& given) {
  std::vector<Value> values;
  std::vector<std::string> known;
  for (const MaitreParameter& parameter : declared) {
    const auto found = given.find(known.emplace_back(parameter.name));
    const std::string text = found != given.end() ? found->second : parameter.default_value;
    const absl::StatusOr<double> number = ParseValue(parameter, text);
    RETURN_IF_ERROR(At(owner, number.status()));
    values.push_back({text, *number});
  }
  for (const auto& [name, value] : given) {
    if (absl::c_linear_search(known, name)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(owner, " has no parameter \"", name, "\"; it has ",
                     known.empty() ? "none" : absl::StrJoin(known, ", ")));
  }
  return values;
}

absl::Status CheckDeclaration(const MaitreParameter& parameter) {
  const bool complete = parameter.name != nullptr && IsPipelineName(parameter.name) &&
                        parameter.help != nullptr && parameter.default_value != nullptr &&
                        MAITRE_INTEGER <= parameter.type && parameter.type <= MAITRE_TEXT &&
                        (parameter.type != MAITRE_CHOICE || parameter.choices != nullptr);
  if (!complete)
    return absl::FailedPreconditionError(
        "a parameter lacks a lower-case name, help, a type or a default");
  return At("a default is not allowed", ParseValue(parameter, parameter.default_value).status());
}

}  // namespace maitre
