#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "engine/records/status.h"
#include "engine/retraining/check.h"
#include "engine/taste/next_split.h"
#include "engine/taste/stored_answers.h"

namespace maitre {
namespace {

constexpr Criterion kCriteria[] = {{"recall_at_20", "Recall@20", /*higher_is_better=*/true, 0.05},
                                   {"auc", "AUC", /*higher_is_better=*/true, 0.01}};

constexpr char kNewRecords[] = "new records";

// New records are suspect if the live version loses this share of its usual lead over guessing on
// them. Making half of the stars random loses half of the AUC's, and scrambling ids nearly all of
// the recall.
constexpr struct {
  const Criterion& criterion;
  double guessing;
  double lost;
} kAlarms[] = {{kCriteria[0], 0, 0.5}, {kCriteria[1], 0.5, 0.25}};
// The check runs every night, so a loss must be this many standard errors.
constexpr double kAlarmErrors = 3;
// With fewer users or ratings, a standard error is itself unreliable.
constexpr int kFewestNew = 50;
// They are also suspect if the share by returning users falls below this part of the usual.
constexpr double kLeastReturning = 0.2;

// Every user with a history counts, which gives a small night's check more to go by.
v1::TasteProtocol Everybody() {
  v1::TasteProtocol protocol;
  protocol.set_min_user_reviews(1);
  return protocol;
}

// What a split of the live version's data hides, as it falls on the new version's.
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

// Trains on the rival's data less the hidden part, and answers from that.
absl::StatusOr<Answers> Rehearse(const Match& match, const Rival& rival,
                                 const std::vector<bool>& hidden, const TestSplit& split,
                                 const Progress& progress) {
  ASSIGN_OR_RETURN(
      const TrainedModel model,
      Train(match.registry, rival.request, Without(rival.data, hidden, rival.data), progress));
  return AskStored(match.registry, model.artifact, Without(rival.data, hidden, match.live.data),
                   split.users);
}

// Calls use(user id, business id, position) for each review and then each event.
void ForEachRecord(const Snapshot& snapshot, const auto& use) {
  size_t position = 0;
  for (const Review& each : snapshot.reviews()) use(each.user_id, each.business_id, position++);
  for (const Event& each : snapshot.events()) use(each.user_id, each.business_id, position++);
}

// A reason if the new records' users are nearly all strangers, as when ids have been garbled. Only
// restaurants with records count, since a new city brings new users too.
std::optional<std::string> TooFewReturn(const Match& match, const std::vector<bool>& is_new) {
  absl::flat_hash_map<absl::string_view, size_t> users;
  absl::flat_hash_set<absl::string_view> businesses;
  double records = 0;
  ForEachRecord(match.live.data, [&](absl::string_view user, absl::string_view business, size_t) {
    if (!user.empty()) ++users[user];
    businesses.insert(business);
    ++records;
  });
  double repeats = 0;
  for (const auto& [user, count] : users) repeats += count - 1;
  double total = 0;
  double returning = 0;
  ForEachRecord(match.fresh.data,
                [&](absl::string_view user, absl::string_view business, size_t i) {
                  if (!is_new[i] || !businesses.contains(business)) return;
                  ++total;
                  returning += users.contains(user);
                });
  const double expected = total * repeats / records;
  if (expected < kFewestNew || returning >= kLeastReturning * expected) return std::nullopt;
  return absl::StrFormat("%.0f%% of them are by known users, against the usual %.0f%%",
                         100 * returning / total, 100 * expected / total);
}

double StandardErrorOf(const v1::Measurement& row) {
  return Estimate{row.value(), std::pair(row.low(), row.high()), 0}.StandardError();
}

// A reason if the live version predicts the new records far worse than it does the test part.
std::optional<std::string> Unpredictable(const v1::Evaluation& evaluation) {
  for (const auto& [by, guessing, lost] : kAlarms) {
    const v1::Measurement* usual = FindFigure(evaluation, kLiveVersion, by.metric);
    const v1::Measurement* now = FindFigure(evaluation, kLiveVersion, by.metric, kNewRecords);
    if (usual == nullptr || now == nullptr || std::min(usual->n(), now->n()) < kFewestNew) continue;
    // A figure near 0 understates its own error, so the usual one's is scaled to this sample too.
    const double scaled = StandardErrorOf(*usual) * std::sqrt(1.0 * usual->n() / now->n());
    const double error =
        std::hypot(StandardErrorOf(*usual), std::max(StandardErrorOf(*now), scaled));
    const double loss = usual->value() - now->value();
    if (loss > kAlarmErrors * error && loss > lost * (usual->value() - guessing)) {
      return absl::StrFormat("the live version's %s on them is %.3f, against its usual %.3f",
                             by.label, now->value(), usual->value());
    }
  }
  return std::nullopt;
}

// A split by time hides the newest records from both rivals, so those are checked apart: the live
// version has never seen them, and should predict them about as well as it does any others.
std::optional<std::string> InspectNewRecords(const Match& match, const TestSplit& split,
                                             v1::Evaluation& evaluation) {
  const Snapshot& data = match.fresh.data;
  std::vector<uint64_t> seen;
  AddVisits(match.live.data, seen);
  const std::vector<bool> unseen = NotAmong(data, seen);
  // Old records that arrive late are no test of a model of what comes next.
  std::vector<bool> is_new;
  for (const uint32_t day : DaysOf(data))
    is_new.push_back(unseen[is_new.size()] && (day == 0 || day >= split.cut_day));
  if (std::ranges::count(is_new, true) == 0) return std::nullopt;

  const TestSplit night = SplitOnNext(data, Everybody(), unseen, is_new);
  // A live version that no longer loads must not block its own replacement.
  const absl::StatusOr<Answers> answers =
      AskStored(match.registry, match.live_artifact, Without(data, unseen, data), night.users);
  if (answers.ok()) {
    MeasureBriefly(night.users, *answers, evaluation.seed(),
                   {evaluation, kLiveVersion, kNewRecords});
  }
  const std::optional<std::string> reason = Unpredictable(evaluation);
  return reason ? reason : TooFewReturn(match, is_new);
}

}  // namespace

absl::StatusOr<Check> CheckTaste(const Match& match) {
  const absl::StatusOr<TestSplit> split = TestSplit::Of(match.live.data, Everybody(), 0);
  if (!split.ok()) return Unchecked(split.status());
  const absl::StatusOr<Answers> live =
      Rehearse(match, match.live, split->hidden, *split, match.progress.Part(0, 0.45));
  if (!live.ok()) return Unchecked(live.status());
  const absl::StatusOr<Answers> fresh =
      Rehearse(match, match.fresh, HiddenIn(match.fresh.data, match.live.data, *split), *split,
               match.progress.Part(0.45, 0.9));
  if (!fresh.ok()) return Untrainable(fresh.status());

  v1::Evaluation evaluation;
  evaluation.set_task(v1::TASTE);
  evaluation.set_dataset(match.fresh.request.dataset());
  evaluation.set_seed(match.fresh.request.seed());
  evaluation.set_protocol(absl::StrCat("Tested on ", split->description, "."));
  const auto enter = [&](const char* name, const Rival& rival, const Answers& answers) {
    v1::Candidate& candidate = *evaluation.add_candidates() = rival.request.candidate();
    candidate.set_name(name);
    Measure(split->users, answers, evaluation.seed(), {evaluation, name});
    Compare(split->users, answers, *live, evaluation.seed(), {evaluation, name});
  };
  enter(kLiveVersion, match.live, *live);
  enter(kNewVersion, match.fresh, *fresh);
  const std::optional<std::string> suspicion = InspectNewRecords(match, *split, evaluation);
  Check check = Judge(std::move(evaluation), kCriteria, match.is_routine);
  if (suspicion && !check.failed) {
    check.failed = true;
    check.reason = "the new records look damaged, as " + *suspicion;
  }
  return check;
}

}  // namespace maitre
