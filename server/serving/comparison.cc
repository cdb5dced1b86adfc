#include "server/serving/comparison.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "engine/evaluation/report.h"

namespace maitre {
namespace {

using google::protobuf::util::MessageDifferencer;

enum Better { kLower, kHigher };

struct Metric {
  v1::Task task;
  const char* name;
  Better better;
};

// Each task's default comes first. A name has the same direction in both tasks.
constexpr Metric kMetrics[] = {{v1::HOURS, "error", kLower},
                               {v1::HOURS, "false_open", kLower},
                               {v1::HOURS, "exact_day", kHigher},
                               {v1::HOURS, "times_exact", kHigher},
                               {v1::HOURS, "times_within_30", kHigher},
                               {v1::HOURS, "closed_f1", kHigher},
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

Better DirectionOf(absl::string_view metric) {
  const auto* found = std::ranges::find(kMetrics, metric, &Metric::name);
  return found == std::end(kMetrics) ? kHigher : found->better;
}

std::string NameOf(const v1::Model& model) {
  return absl::StrCat(model.name(), "@", model.version());
}

// The measurement over all folds, and not of one fold or one point of a curve. Null if absent.
const v1::Measurement* FindRow(const v1::Evaluation& evaluation, const std::string& candidate,
                               const std::string& slice, const std::string& metric) {
  for (const v1::Measurement& row : evaluation.measurements()) {
    if (row.candidate() == candidate && row.slice() == slice && row.metric() == metric &&
        row.fold() == 0 && !row.has_x()) {
      return &row;
    }
  }
  return nullptr;
}

// The row that holds one candidate's figure minus the other's, or null.
const v1::Measurement* FindDifference(const v1::Evaluation& evaluation, const std::string& one,
                                      const std::string& other, const std::string& metric) {
  if (const auto* row = FindRow(evaluation, one, SliceAgainst(other), DifferenceIn(metric)))
    return row;
  // An evaluation that version 0.1.0 stored has only these differences.
  if (evaluation.candidates(0).name() != other) return nullptr;
  return FindRow(evaluation, one, "all", metric + "_over_first");
}

// How an evaluation tested one version, and the figure that it got.
struct TestedVersion {
  const v1::Model& model;
  std::string name;
  bool as_stored;
  double value;
};

absl::StatusOr<TestedVersion> FindTestedVersion(const v1::Evaluation& evaluation,
                                                const v1::Model& model, const Metric& metric) {
  const std::string name = NameOf(model);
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
  if (const v1::Measurement* row = FindRow(evaluation, name, "all", metric.name))
    return TestedVersion{model, name, as_stored, row->value()};
  return absl::FailedPreconditionError(absl::StrCat("it has no ", metric.name, " for ", name));
}

// Whether the evaluation, when it trained a version's recipe again, had all that version's data.
bool RefitCovers(const v1::Evaluation& evaluation, const v1::Model& model) {
  return evaluation.dataset_id() == model.dataset_id() && evaluation.revision() >= model.revision();
}

absl::Status CheckFair(const v1::Evaluation& evaluation, const TestedVersion& challenger,
                       const TestedVersion& holder) {
  if (challenger.as_stored && holder.as_stored) return absl::OkStatus();
  const v1::Model& one = challenger.model;
  const v1::Model& other = holder.model;
  const bool fair = holder.as_stored
                        ? RefitCovers(evaluation, one) && evaluation.revision() == one.revision()
                        : !challenger.as_stored && RefitCovers(evaluation, one) &&
                              other.dataset_id() == one.dataset_id() &&
                              other.revision() <= one.revision();
  if (fair) return absl::OkStatus();
  if (evaluation.dataset() == one.dataset() && evaluation.dataset_id() != one.dataset_id()) {
    return absl::FailedPreconditionError(
        absl::StrCat("it ran on an earlier dataset named ", evaluation.dataset(),
                     ", which has been deleted; evaluate both versions again"));
  }
  return absl::FailedPreconditionError(absl::Substitute(
      "it trained a recipe afresh on $0 revision $1, which cannot tell $2 (of $3 revision $4) from "
      "$5 (of $6 revision $7); evaluate both on data that neither was trained on",
      evaluation.dataset(), evaluation.revision(), challenger.name, one.dataset(), one.revision(),
      holder.name, other.dataset(), other.revision()));
}

absl::Status AddInterval(const v1::Evaluation& evaluation, const std::string& challenger,
                         const std::string& holder, v1::AliasMove::Comparison& comparison) {
  const v1::Measurement* forward =
      FindDifference(evaluation, challenger, holder, comparison.metric());
  const v1::Measurement* row =
      forward ? forward : FindDifference(evaluation, holder, challenger, comparison.metric());
  if (row == nullptr) {
    return absl::FailedPreconditionError(absl::Substitute(
        "an earlier Maitre stored it, with no paired interval for the $0 of these two versions. "
        "Make a new one with: maitre evaluate $1 --dataset $2 --model $3 --model $4",
        comparison.metric(), evaluation.task() == v1::HOURS ? "hours" : "taste",
        evaluation.dataset(), holder, challenger));
  }
  if (row->has_low() && row->has_high()) {
    // The value is subtracted from 0, because negating 0 would print "-0".
    comparison.set_low(forward ? row->low() : 0 - row->high());
    comparison.set_high(forward ? row->high() : 0 - row->low());
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::AliasMove::Comparison> CompareVersions(const v1::Evaluation& evaluation,
                                                          const v1::Model& challenger,
                                                          const v1::Model& holder,
                                                          absl::string_view metric) {
  ASSIGN_OR_RETURN(const Metric by, FindMetric(challenger.task(), metric));
  const std::string unfit = absl::StrCat("evaluation ", evaluation.id(), " cannot decide");
  const absl::StatusOr<TestedVersion> one = FindTestedVersion(evaluation, challenger, by);
  const absl::StatusOr<TestedVersion> other = FindTestedVersion(evaluation, holder, by);
  RETURN_IF_ERROR(At(unfit, one.status()));
  RETURN_IF_ERROR(At(unfit, other.status()));
  RETURN_IF_ERROR(At(unfit, CheckFair(evaluation, *one, *other)));
  v1::AliasMove::Comparison comparison;
  comparison.set_evaluation_id(evaluation.id());
  comparison.set_metric(by.name);
  comparison.set_value(one->value);
  comparison.set_previous_value(other->value);
  comparison.set_difference(one->value - other->value);
  comparison.set_tested_as_stored(one->as_stored);
  RETURN_IF_ERROR(At(unfit, AddInterval(evaluation, one->name, other->name, comparison)));
  return comparison;
}

}  // namespace

absl::StatusOr<v1::AliasMove::Comparison> CheckBetter(const v1::Evaluation& evaluation,
                                                      const v1::Model& challenger,
                                                      const v1::Model& holder,
                                                      absl::string_view metric) {
  ASSIGN_OR_RETURN(const v1::AliasMove::Comparison comparison,
                   CompareVersions(evaluation, challenger, holder, metric));
  const bool significant = comparison.has_low() && (comparison.low() > 0 || comparison.high() < 0);
  const bool higher_is_better = DirectionOf(comparison.metric()) == kHigher;
  if (significant && (comparison.low() > 0) == higher_is_better) return comparison;
  const std::string reading =
      !comparison.has_low()
          ? ", and too few were tested to tell that from luck; evaluate on more data"
          : absl::StrFormat(" (95%% interval %+.3g to %+.3g), %s", comparison.low(),
                            comparison.high(),
                            significant ? "so it is worse" : "which may be luck");
  return absl::FailedPreconditionError(absl::StrFormat(
      "%s does not beat %s in evaluation %d: its %s is %.6g against %.6g, and %s is better. The "
      "difference is %+.3g%s",
      NameOf(challenger), NameOf(holder), evaluation.id(), comparison.metric(), comparison.value(),
      comparison.previous_value(), DirectionOf(comparison.metric()) == kLower ? "lower" : "higher",
      comparison.difference(), reading));
}

}  // namespace maitre
