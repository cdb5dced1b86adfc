#include "server/serving/pin.h"

#include "absl/strings/str_cat.h"

namespace maitre {

absl::string_view DefaultModelName(v1::Task task) { return task == v1::HOURS ? "hours" : "taste"; }

absl::Status CheckTask(absl::string_view name, v1::Task task, v1::Task wanted) {
  if (task == wanted) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("\"", name, "\" is a model of ", DefaultModelName(task), ", not of ",
                   DefaultModelName(wanted), "; name another model"));
}

}  // namespace maitre
