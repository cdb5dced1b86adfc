#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/failure.h"
#include "clients/cli/input.h"

namespace maitre::cli {
namespace {

v1::Study BuiltIn(const Client& client, v1::Task task, const std::string& name) {
  std::vector<std::string> known;
  for (const v1::Study& study : client.ListStudies()) {
    if (study.task() == task && known.emplace_back(study.name()) == name) return study;
  }
  throw Failure(
      ExitCode::kBadInput,
      absl::StrCat("there is no study \"", name, "\"; this task has ", absl::StrJoin(known, ", ")));
}

v1::Study FromFile(const std::string& path, v1::Task task) {
  v1::Study study;
  ReadJson(path, study);
  if (study.task() != v1::TASK_UNSPECIFIED && study.task() != task)
    throw Failure(ExitCode::kBadInput, absl::StrCat(path, " is a study of the other task"));
  return study;
}

void AddSweeps(const std::vector<std::string>& sweeps, v1::Sweep::Method method, v1::Study& study) {
  for (const std::string& spelling : sweeps) {
    const auto [parameter, values] =
        SplitAssignment(spelling, "a sweep is PARAMETER=VALUE,VALUE..., as in chi2.k=100,1000");
    v1::Sweep& sweep = *study.add_sweeps();
    sweep.set_method(method);
    sweep.set_parameter(parameter);
    for (const absl::string_view value : absl::StrSplit(values, ','))
      sweep.add_values(std::string(absl::StripAsciiWhitespace(value)));
  }
}

}  // namespace

void ShowStudy(const Client& client, const Console& console, v1::Task task,
               const std::string& name) {
  const v1::Study study = BuiltIn(client, task, name);
  Write(console.json() ? JsonLine(study) : IndentedJson(study));
}

v1::Study StudyOf(const Client& client, const LearnOptions& options) {
  v1::Study study;
  if (options.study == "-" || options.study.find_first_of("./") != std::string::npos) {
    study = FromFile(options.study, options.task);
    study.clear_name();
  } else if (!options.study.empty()) {
    study = BuiltIn(client, options.task, options.study);
  }
  study.mutable_protocol()->MergeFrom(options.protocol);
  if (!options.selection.empty())
    study.add_sweeps()->set_method(options.selection == "forward" ? v1::Sweep::FORWARD
                                                                  : v1::Sweep::BACKWARD);
  AddSweeps(options.bisections, v1::Sweep::BISECTION, study);
  AddSweeps(options.grids, v1::Sweep::GRID, study);
  AddSweeps(options.curves, v1::Sweep::CURVE, study);
  return study;
}

}  // namespace maitre::cli
