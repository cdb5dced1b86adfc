#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "engine/retraining/check.h"
#include "engine/retraining/new_records.h"
#include "engine/taste/evaluation/next_split.h"
#include "engine/taste/evaluation/stored_answers.h"

namespace maitre {
namespace {

constexpr Criterion kCriteria[] = {{"recall_at_20", "Recall@20", /*higher_is_better=*/true, 0.05},
                                   {"auc", "AUC", /*higher_is_better=*/true, 0.01}};

// New records are suspect if the live version loses this share of its usual lead over guessing on
// them. Making half of the stars random loses half of the AUC's, and scrambling ids nearly all of
// the recall.
constexpr struct {
  const Criterion& criterion;
  double guessing;
  double lost;
} kAlarms[] = {{kCriteria[0], 0, 0.5}, {kCriteria[1], 0.5, 0.25}};
// The check runs every night, so false alarms must be rare: a loss must also be this many standard
// errors.
constexpr double kAlarmErrors = 3;

// Carries a split of the live version's data over to the new version's data. Returns the mask of
// the records to hide there.
std::vector<bool> HiddenIn(const Snapshot& fresh, const Snapshot& live, const TestSplit& split) {
  const std::vector<uint64_t> visits = VisitsOf(live);
  absl::flat_hash_set<uint64_t> held;
  for (size_t i = 0; i < visits.size(); ++i) {
    if (split.hidden[i]) held.insert(visits[i]);
  }
  for (size_t i = 0; i < visits.size(); ++i) {
    if (!split.hidden[i]) held.erase(visits[i]);
  }
  const std::vector<uint32_t> days = DaysOf(fresh);
  std::vector<bool> hidden;
  for (const uint64_t visit : VisitsOf(fresh)) {
    const uint32_t day = days[hidden.size()];
    hidden.push_back(held.contains(visit) ||
                     (split.by_time() && (day == 0 || day >= split.cut_day)));
  }
  return hidden;
}

// A model that was trained without the test part, with the records that it serves from.
struct TestedModel {
  std::string artifact;
  Snapshot served;
  Answers answers;  // For the split's users.
};

absl::StatusOr<TestedModel> TrainAndAsk(const CheckInput& input, const VersionTraining& version,
                                        const std::vector<bool>& hidden, const TestSplit& split,
                                        const Progress& progress) {
  ASSIGN_OR_RETURN(TrainedModel model,
                   Train(input.registry, version.request,
                         Without(version.data, hidden, version.data), progress));
  Snapshot served = Without(version.data, hidden, input.live.data);
  ASSIGN_OR_RETURN(Answers answers, AskStored(input.registry, model.artifact, served, split.users));
  return TestedModel{std::move(model.artifact), std::move(served), std::move(answers)};
}

double StandardErrorOf(const v1::Measurement& row) {
  return Estimate{row.value(), std::pair(row.low(), row.high()), 0}.StandardError();
}

// What the check of the new records found.
struct Findings {
  std::optional<std::string> alarm;
  std::vector<std::string> notes;  // A clause for each kind of record.
};

// Returns the reason for an alarm if the live version predicts the new records of a kind far worse
// than the older ones. The figures that pass go to `figures`.
std::optional<std::string> Unpredictable(const v1::Evaluation& evaluation, absl::string_view kind,
                                         std::vector<std::string>& figures) {
  for (const auto& [by, guessing, lost] : kAlarms) {
    const v1::Measurement* usual =
        FindFigure(evaluation, kLiveVersion, by.metric, absl::StrCat("older ", kind));
    const v1::Measurement* now =
        FindFigure(evaluation, kLiveVersion, by.metric, absl::StrCat("new ", kind));
    if (usual == nullptr || now == nullptr || std::min(usual->n(), now->n()) < kFewestNew) continue;
    // A figure near 0 understates its own error, so the usual one's is scaled to this sample too.
    const double scaled = StandardErrorOf(*usual) * std::sqrt(1.0 * usual->n() / now->n());
    const double error =
        std::hypot(StandardErrorOf(*usual), std::max(StandardErrorOf(*now), scaled));
    const double loss = usual->value() - now->value();
    if (loss > kAlarmErrors * error && loss > lost * (usual->value() - guessing)) {
      return absl::StrFormat(
          "the new %s look damaged, as the live version's %s on them is %.3f, against its usual "
          "%.3f",
          kind, by.label, now->value(), usual->value());
    }
    figures.push_back(
        absl::StrFormat("%s %.3f against the usual %.3f", by.label, now->value(), usual->value()));
  }
  return std::nullopt;
}

// A split by time hides the newest records from both versions, so they are checked separately, one
// kind at a time. They should be like the older ones, and the live version, which has never seen
// them, should predict them about as well.
Findings InspectNewRecords(const CheckInput& input, const TestSplit& split,
                           const TestedModel& tested, v1::Evaluation& evaluation) {
  const Snapshot& live = input.live.data;
  const Snapshot& data = input.fresh.data;
  if (auto alarm = TooManyUnknownBusinesses(live, data)) return {.alarm = std::move(alarm)};

  std::vector<uint64_t> seen;
  AddVisits(live, seen);
  const std::vector<bool> unseen = NotAmong(data, seen);
  // Old records that arrive late are no test of a model of what comes next.
  std::vector<bool> is_new;
  for (const uint32_t day : DaysOf(data))
    is_new.push_back(unseen[is_new.size()] && (day == 0 || day >= split.cut_day));
  std::vector<bool> is_tested;
  for (const uint32_t day : DaysOf(live))
    is_tested.push_back(split.hidden[is_tested.size()] && (day != 0 || !split.by_time()));

  const auto measure = [&](const TestSplit& part, absl::string_view artifact,
                           const Snapshot& served, const std::string& slice) {
    // A live version that no longer loads must not block its own replacement.
    const absl::StatusOr<Answers> answers = AskStored(input.registry, artifact, served, part.users);
    if (answers.ok())
      MeasureBriefly(part.users, *answers, evaluation.seed(), {evaluation, kLiveVersion, slice});
  };
  const Snapshot known = Without(data, unseen, data);
  const std::vector<bool> everything(is_tested.size(), true);
  Findings findings;
  for (uint32_t kind = 0; kind < kActionKinds; ++kind) {
    const std::string name = kKindNames[kind];
    const std::vector<bool> fresh = OfKind(data, is_new, kind);
    const int64_t count = std::ranges::count(fresh, true);
    if (count == 0) continue;
    const std::string these = absl::StrCat("new ", name, ": ", count);
    if (count < kFewestNew) {
      findings.notes.push_back(these + ", too few to check");
      continue;
    }
    if (std::ranges::count(OfKind(live, everything, kind), true) < kFewestNew) {
      findings.notes.push_back(these + ", with too few older ones to check them against");
      continue;
    }
    const TestSplit night = SplitOnNext(data, ProtocolForAllUsers(), unseen, fresh);
    if (std::max(night.ListCount(), night.RatingCount()) >= kFewestNew) {
      measure(night, input.live_artifact, known, "new " + name);
      measure(SplitOnNext(live, ProtocolForAllUsers(), split.hidden, OfKind(live, is_tested, kind)),
              tested.artifact, tested.served, "older " + name);
    }
    std::vector<std::string> figures;
    findings.alarm = Unpredictable(evaluation, name, figures);
    if (!findings.alarm && kind == MAITRE_REVIEW) findings.alarm = OddLikes(live, data, fresh);
    if (!findings.alarm) findings.alarm = TooFewReturn(live, data, fresh, kind);
    if (findings.alarm) break;
    findings.notes.push_back(these + (figures.empty()
                                          ? " checked by their shares alone"
                                          : " checked, with " + absl::StrJoin(figures, " and ")));
  }
  return findings;
}

}  // namespace

absl::StatusOr<Check> CheckTaste(const CheckInput& input) {
  const absl::StatusOr<TestSplit> split = TestSplit::Of(input.live.data, ProtocolForAllUsers(), 0);
  if (!split.ok()) return Unchecked(split.status());
  const absl::StatusOr<TestedModel> live =
      TrainAndAsk(input, input.live, split->hidden, *split, input.progress.Part(0, 0.45));
  if (!live.ok()) return Unchecked(live.status());
  absl::StatusOr<TestedModel> fresh =
      TrainAndAsk(input, input.fresh, HiddenIn(input.fresh.data, input.live.data, *split), *split,
                  input.progress.Part(0.45, 0.9));
  if (!fresh.ok()) return Untrainable(fresh.status());
  fresh->served.DropReviews();

  v1::Evaluation evaluation;
  evaluation.set_task(v1::TASTE);
  evaluation.set_dataset(input.fresh.request.dataset());
  evaluation.set_seed(input.fresh.request.seed());
  evaluation.set_protocol(absl::StrCat("Tested on ", split->description, "."));
  const auto enter = [&](const char* name, const VersionTraining& version, const Answers& answers) {
    v1::Candidate& candidate = *evaluation.add_candidates() = version.request.candidate();
    candidate.set_name(name);
    Measure(split->users, answers, evaluation.seed(), {evaluation, name});
    Compare(split->users, answers, live->answers, evaluation.seed(), {evaluation, name});
  };
  enter(kLiveVersion, input.live, live->answers);
  enter(kNewVersion, input.fresh, fresh->answers);
  const Findings findings = InspectNewRecords(input, *split, *live, evaluation);
  Check check = Judge(std::move(evaluation), kCriteria, input.is_routine);
  if (check.failed) return check;
  if (findings.alarm) {
    check.failed = true;
    check.reason = *findings.alarm +
                   ". If they are sound, promote it by hand, and later runs will compare with them";
  } else {
    absl::StrAppend(&check.reason, "; ",
                    findings.notes.empty() ? "there were no later records to check"
                                           : absl::StrJoin(findings.notes, "; "));
  }
  return check;
}

}  // namespace maitre
