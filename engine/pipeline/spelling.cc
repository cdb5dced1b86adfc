#include "engine/pipeline/spelling.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/status.h"

namespace maitre {
namespace {

bool InName(char c) { return absl::ascii_isalnum(c) || c == '_'; }
bool InBareValue(char c) {
  return !absl::ascii_isspace(c) && absl::string_view(",()\"").find(c) == absl::string_view::npos;
}

class Parser {
 public:
  explicit Parser(absl::string_view spelling) : size_(spelling.size()), rest_(spelling) {}

  absl::StatusOr<v1::Pipeline::Parts> Parse() {
    v1::Pipeline::Parts parts;
    do {
      v1::Pipeline::Branch& branch = *parts.add_branches();
      do {
        RETURN_IF_ERROR(ReadStep(*branch.add_steps()));
      } while (Take(">"));
    } while (Take("+"));
    if (Take("|")) RETURN_IF_ERROR(ReadStep(*parts.mutable_learner()));
    if (!rest_.empty())
      return Expected(parts.has_learner() ? "the end" : R"(">", "+", "|" or the end)");
    return parts;
  }

 private:
  absl::Status ReadStep(v1::Pipeline::Step& step) {
    step.set_component(TakeWhile(InName));
    if (step.component().empty()) return Expected("the name of a component");
    if (!Take("(") || Take(")")) return absl::OkStatus();
    do {
      const std::string name = TakeWhile(InName);
      if (name.empty()) return Expected("the name of a parameter");
      if (step.parameters().contains(name))
        return Expected(absl::StrCat("only one value of ", name));
      if (!Take("=")) return Expected(R"("=")");
      ASSIGN_OR_RETURN((*step.mutable_parameters())[name], ReadValue());
    } while (Take(","));
    return Take(")") ? absl::OkStatus() : Expected(R"x("," or ")")x");
  }

  absl::StatusOr<std::string> ReadValue() {
    std::string value;
    if (!absl::ConsumePrefix(&rest_, "\"")) {
      value = TakeWhile(InBareValue);
      if (value.empty()) return Expected("a value");
      return value;
    }
    for (; !rest_.empty() && rest_.front() != '"'; rest_.remove_prefix(1)) {
      if (rest_.front() == '\\' && rest_.size() > 1) rest_.remove_prefix(1);
      value += rest_.front();
    }
    if (!Take("\"")) return Expected("a closing quote");
    return value;
  }

  bool Take(absl::string_view mark) {
    SkipSpace();
    const bool taken = absl::ConsumePrefix(&rest_, mark);
    SkipSpace();
    return taken;
  }

  std::string TakeWhile(bool (*belongs)(char)) {
    SkipSpace();
    std::string taken(rest_.begin(), std::ranges::find_if_not(rest_, belongs));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void SkipSpace() { rest_ = absl::StripLeadingAsciiWhitespace(rest_); }

  absl::Status Expected(absl::string_view what) const {
    return absl::InvalidArgumentError(absl::StrCat("expected ", what, " at column ",
                                                   size_ - rest_.size() + 1, " of the pipeline"));
  }

  size_t size_;
  absl::string_view rest_;
};

}  // namespace

absl::StatusOr<v1::Pipeline::Parts> ParseSpelling(absl::string_view spelling) {
  if (spelling.size() > kMaxSpellingBytes)
    return absl::InvalidArgumentError("a pipeline may be at most 1 MB long");
  return Parser(spelling).Parse();
}

std::string SpellValue(absl::string_view value) {
  if (!value.empty() && std::ranges::all_of(value, InBareValue)) return std::string(value);
  return absl::StrCat("\"", absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"\"", "\\\""}}), "\"");
}

bool IsPipelineName(absl::string_view name) {
  return !name.empty() && std::ranges::all_of(name, InName) &&
         std::ranges::none_of(name, absl::ascii_isupper);
}

}  // namespace maitre
