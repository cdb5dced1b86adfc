#include "engine/studies.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "engine/hours/evaluation/hours_studies.h"
#include "engine/taste/per_user/taste_studies.h"

namespace maitre {
namespace {

absl::StatusOr<v1::Study> StudyNamed(v1::Task task, const std::string& name) {
  std::vector<std::string> known;
  for (const v1::Study& study : Studies()) {
    if (study.task() == task && known.emplace_back(study.name()) == name) return study;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("this task has no study \"", name, "\"; it has ", absl::StrJoin(known, ", ")));
}

}  // namespace

std::vector<v1::Study> Studies() {
  std::vector<v1::Study> studies = HoursStudies();
  for (v1::Study& study : TasteStudies()) studies.push_back(std::move(study));
  return studies;
}

absl::Status ExpandStudy(v1::EvaluateRequest& request) {
  if (!request.study().empty()) {
    ASSIGN_OR_RETURN(v1::Study study, StudyNamed(request.task(), request.study()));
    if (request.candidates().empty()) *request.mutable_candidates() = study.candidates();
    if (request.sweeps().empty()) *request.mutable_sweeps() = study.sweeps();
    study.mutable_protocol()->MergeFrom(request.protocol());
    *request.mutable_protocol() = study.protocol();
  }
  if (request.candidates().empty()) request.add_candidates();
  return absl::OkStatus();
}

}  // namespace maitre
