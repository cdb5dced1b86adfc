#include "engine/taste/evaluation/evaluate_stored.h"

#include "base/status.h"
#include "engine/taste/evaluation/next_split.h"
#include "engine/taste/evaluation/stored_answers.h"
#include "engine/taste/history/histories.h"

namespace maitre {
namespace {

TestSplit SplitOnUnseen(const Snapshot& snapshot, const std::vector<bool>& unseen) {
  TestSplit split;
  const Histories all = Histories::Of(snapshot, RestaurantsIn(snapshot));
  for (size_t i = 0; i < all.ratings.size(); ++i) {
    const absl::string_view user = all.users[all.ratings[i].user].id;
    if (user.empty() || all.reviews[i] == Histories::kNoSingleReview || !unseen[all.reviews[i]])
      continue;
    if (split.users.empty() || split.users.back().id != user) split.users.push_back({.id = user});
    split.users.back().held.push_back(all.ratings[i]);
  }
  if (split.users.empty()) {
    split = SplitOnNext(snapshot, ProtocolForAllUsers(), unseen, unseen);
    split.description = "events that none of them was trained on: " + split.description;
    return split;
  }
  ChooseLikes(split.users);
  split.description = absl::StrCat(split.RatingCount(), " ratings by ", split.users.size(),
                                   " users that none of them was trained on");
  return split;
}

}  // namespace

absl::Status EvaluateStoredTaste(const Experiment& experiment, const Snapshot& snapshot,
                                 const Job& job, v1::Evaluation& evaluation) {
  if (experiment.validation || experiment.protocol.taste().ByteSizeLong() > 0) {
    return absl::InvalidArgumentError(
        "these models are tested as stored, on every rating that none was trained on, which takes "
        "no protocol or validation");
  }
  const std::vector<bool> unseen = NotAmong(snapshot, experiment.materials->seen_visits);
  const TestSplit split = SplitOnUnseen(snapshot, unseen);
  const std::vector<TestUser>& users = split.users;
  if (users.empty()) {
    return absl::FailedPreconditionError(
        "these models can only be told apart on ratings that none was trained on, and the dataset "
        "has none; import newer reviews or events, with their users");
  }
  RETURN_IF_ERROR(CheckTestRatings(users));
  evaluation.set_protocol(
      absl::StrCat("Stored models were tested as they are, on ", split.description, "."));
  const Snapshot seen = Without(snapshot, unseen, snapshot);
  const size_t count = experiment.contenders.size();
  std::vector<Answers> answers;
  for (size_t i = 0; i < count; ++i) {
    const Contender& contender = experiment.contenders[i];
    job.Begin("testing", 1.0 * i / count, (i + 1.0) / count);
    absl::StatusOr<Answers> own = AskStored(*experiment.registry, *contender.artifact, seen, users);
    RETURN_IF_ERROR(At(contender.name, own.status()));
    answers.push_back(*std::move(own));
    const Report report = contender.ReportTo(evaluation);
    Measure(users, answers[i], job.seed, report);
    Compare(users, answers[i], answers.front(), job.seed, report);
    for (size_t other = 0; other < i; ++other) {
      ReportDifferences(users, answers[i], answers[other], job.seed,
                        report.Slice(SliceAgainst(experiment.contenders[other].name)));
    }
  }
  return absl::OkStatus();
}

}  // namespace maitre
