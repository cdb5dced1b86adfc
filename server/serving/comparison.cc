#include "server/serving/comparison.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "engine/records/status.h"

namespace maitre {
namespace {

using google::protobuf::util::MessageDifferencer;

enum Better { kLower, kHigher };

struct Metric {
  v1::Task task;
  const char* name;
  Better better;
};

// Each task's default comes first.
constexpr Metric kMetrics[] = {{v1::HOURS, "error", kLower},
                               {v1::HOURS, "false_open", kLower},
                               {v1::HOURS, "exact_day", kHigher},
                               {v1::HOURS, "log_loss", kLower},
                               {v1::HOURS, "calibration_error", kLower},
                               {v1::TASTE, "auc", kHigher},
                               {v1::TASTE, "user_auc", kHigher},
                               {v1::TASTE, "log_loss", kLower},
                               {v1::TASTE, "accuracy", kHigher},
                               {v1::TASTE, "precision", kHigher},
                               {v1::TASTE, "top_quarter_precision", kHigher},
                               {v1::TASTE, "recall_at_20", kHigher},
                               {v1::TASTE, "ndcg_at_20", kHigher}};

absl::StatusOr<Metric> FindMetric(v1::Task task, absl::string_view name) {
  std::vector<absl::string_view> known;
  for (const Metric& metric : kMetrics) {
    if (metric.task != task) continue;
    if (name.empty() || name == metric.name) return metric;
    known.push_back(metric.name);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("a promotion of this task can go by ", absl::StrJoin(known, ", ")));
}

// A version's part in an evaluation.
struct Entrant {
  const v1::Model& model;
  std::string name;
  bool as_stored;
  double value;
};

absl::StatusOr<Entrant> FindEntrant(const v1::Evaluation& evaluation, const v1::Model& model,
                                    const Metric& metric) {
  const std::string name = absl::StrCat(model.name(), "@", model.version());
  const auto candidate = std::ranges::find(evaluation.candidates(), name, &v1::Candidate::name);
  if (candidate == evaluation.candidates().end()) {
    return absl::FailedPreconditionError(
        absl::StrCat(name, " is not among its candidates; evaluate with --model for each version"));
  }
  const bool as_stored = candidate->model() == name;
  const bool tuned = std::ranges::any_of(evaluation.study().sweeps(), [](const v1::Sweep& sweep) {
    return sweep.method() > v1::Sweep::CURVE;
  });
  if (!as_stored && (tuned || !MessageDifferencer::Equals(candidate->recipe(), model.recipe()))) {
    return absl::FailedPreconditionError(
        absl::StrCat("its candidate ", name,
                     " is not that version's recipe, or was tuned; evaluate it unchanged"));
  }
  for (const v1::Measurement& row : evaluation.measurements()) {
    if (row.candidate() == name && row.metric() == metric.name && row.slice() == "all" &&
        row.fold() == 0 && !row.has_x()) {
      return Entrant{model, name, as_stored, row.value()};
    }
  }
  return absl::FailedPreconditionError(absl::StrCat("it has no ", metric.name, " for ", name));
}

// Whether training a version's recipe afresh took all the data that the version had.
bool RefitCovers(const v1::Evaluation& evaluation, const v1::Model& model) {
  return evaluation.dataset() == model.dataset() && evaluation.revision() >= model.revision();
}

absl::Status CheckFair(const v1::Evaluation& evaluation, const Entrant& challenger,
                       const Entrant& holder) {
  if (challenger.as_stored && holder.as_stored) return absl::OkStatus();
  const v1::Model& one = challenger.model;
  const v1::Model& other = holder.model;
  const bool fair =
      holder.as_stored ? RefitCovers(evaluation, one) && evaluation.revision() == one.revision()
                       : !challenger.as_stored && RefitCovers(evaluation, one) &&
                             other.dataset() == one.dataset() && other.revision() <= one.revision();
  if (fair) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::Substitute(
      "it trained a recipe afresh on $0 revision $1, which cannot tell $2 (of $3 revision $4) from "
      "$5 (of $6 revision $7); evaluate both on data that neither was trained on",
      evaluation.dataset(), evaluation.revision(), challenger.name, one.dataset(), one.revision(),
      holder.name, other.dataset(), other.revision()));
}

}  // namespace

absl::StatusOr<v1::AliasMove::Comparison> CheckBetter(const v1::Evaluation& evaluation,
                                                      const v1::Model& challenger,
                                                      const v1::Model& holder,
                                                      absl::string_view metric) {
  ASSIGN_OR_RETURN(const Metric by, FindMetric(challenger.task(), metric));
  const std::string unfit = absl::StrCat("evaluation ", evaluation.id(), " cannot decide");
  const absl::StatusOr<Entrant> one = FindEntrant(evaluation, challenger, by);
  const absl::StatusOr<Entrant> other = FindEntrant(evaluation, holder, by);
  RETURN_IF_ERROR(At(unfit, one.status()));
  RETURN_IF_ERROR(At(unfit, other.status()));
  RETURN_IF_ERROR(At(unfit, CheckFair(evaluation, *one, *other)));
  if (!(by.better == kLower ? one->value < other->value : one->value > other->value)) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "%s does not beat %s in evaluation %d: its %s is %.6g against %.6g, and %s is better",
        one->name, other->name, evaluation.id(), by.name, one->value, other->value,
        by.better == kLower ? "lower" : "higher"));
  }
  v1::AliasMove::Comparison comparison;
  comparison.set_evaluation_id(evaluation.id());
  comparison.set_metric(by.name);
  comparison.set_value(one->value);
  comparison.set_previous_value(other->value);
  comparison.set_tested_as_stored(one->as_stored);
  return comparison;
}

}  // namespace maitre
