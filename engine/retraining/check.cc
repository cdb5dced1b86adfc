#include "engine/retraining/check.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace maitre {

const v1::Measurement* FindFigure(const v1::Evaluation& evaluation, absl::string_view candidate,
                                  absl::string_view metric, absl::string_view slice) {
  for (const v1::Measurement& row : evaluation.measurements()) {
    if (row.candidate() == candidate && row.metric() == metric && row.slice() == slice &&
        row.fold() == 0 && !row.has_x()) {
      return &row;
    }
  }
  return nullptr;
}

Check Judge(v1::Evaluation evaluation, absl::Span<const Criterion> criteria, bool is_routine) {
  std::vector<std::string> passed;
  std::vector<std::string> failed;
  bool same = true;
  for (const Criterion& by : criteria) {
    const v1::Measurement* live = FindFigure(evaluation, kLiveVersion, by.metric);
    if (live == nullptr) continue;
    const v1::Measurement* fresh = FindFigure(evaluation, kNewVersion, by.metric);
    const v1::Measurement* gap =
        FindFigure(evaluation, kNewVersion, absl::StrCat(by.metric, "_over_first"));
    if (fresh == nullptr || gap == nullptr) {
      failed.push_back(absl::StrCat("it has no ", by.label));
      continue;
    }
    if (!gap->has_low()) continue;
    same = same && gap->low() == 0 && gap->high() == 0;
    const double loss = by.higher_is_better ? -gap->value() : gap->value();
    const bool beyond_luck = by.higher_is_better ? gap->high() < 0 : gap->low() > 0;
    const bool worse = beyond_luck && loss > (is_routine ? by.tolerance * live->value() : 0);
    (worse ? failed : passed)
        .push_back(absl::StrFormat("%s %.3f against %.3f (95%% interval of the gap %+.3f to %+.3f)",
                                   by.label, fresh->value(), live->value(), gap->low(),
                                   gap->high()));
  }
  Check check = {.failed = !failed.empty(), .evaluation = std::move(evaluation)};
  check.reason = check.failed     ? "it is worse, with " + absl::StrJoin(failed, " and ")
                 : passed.empty() ? "it could not be checked, as too few were tested"
                 : same           ? "it is no worse, as both learn the same from the older records"
                                  : "it is no worse, with " + absl::StrJoin(passed, " and ");
  return check;
}

absl::StatusOr<Check> Unchecked(const absl::Status& error) {
  if (!absl::IsFailedPrecondition(error)) return error;
  return Check{.reason = absl::StrCat("it could not be checked (", error.message(), ")")};
}

absl::StatusOr<Check> Untrainable(const absl::Status& error) {
  if (!absl::IsFailedPrecondition(error)) return error;
  return Check{.failed = true,
               .reason = absl::StrCat("unlike the live version, it cannot learn without the test "
                                      "part (",
                                      error.message(), ")")};
}

}  // namespace maitre
