#include "engine/taste/per_user/pipeline_grid.h"

#include <algorithm>
#include <numeric>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "base/status.h"
#include "engine/parallel.h"

namespace maitre {
namespace {

constexpr size_t kShortlist = 3;

// The pipelines that were chosen most often, the earlier first among equals.
std::vector<size_t> Shortlist(absl::Span<const size_t> choices, size_t pipelines) {
  std::vector<size_t> order(pipelines);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t pipeline) { return absl::c_count(choices, pipeline); });
  order.resize(std::min(pipelines, kShortlist));
  return order;
}

}  // namespace

absl::StatusOr<PipelineGrid> PipelineGrid::Run(VotingRules rules, const Snapshot& snapshot,
                                               const TestSplit& split, const Job& job) {
  std::vector<absl::string_view> ids = ChooseVoters(snapshot, split.hidden, rules);
  const absl::flat_hash_set<absl::string_view> voters(ids.begin(), ids.end());
  PipelineGrid grid;
  std::vector<uint32_t> candidates;
  ids.clear();
  for (size_t i = 0; i < split.users.size(); ++i) {
    if (!voters.contains(split.users[i].id) || split.users[i].held.empty()) continue;
    grid.places_.push_back(i);
    grid.users_.push_back(split.users[i]);
    ids.push_back(split.users[i].id);
    for (const MaitreRating& rating : split.users[i].held) candidates.push_back(rating.restaurant);
  }
  const size_t count = grid.users_.size();
  if (count == 0) {
    return absl::FailedPreconditionError(
        "no test user gets a classifier of their own; lower the setting \"min_reviews\", or raise "
        "\"users\"");
  }
  const ReviewPool pool(snapshot, split.hidden, ids, candidates);
  grid.validation_.resize(count);
  grid.test_.resize(count);
  RETURN_IF_ERROR(TryParallelFor(count, [&](size_t i) -> absl::Status {
    const TestUser& user = grid.users_[i];
    ASSIGN_OR_RETURN(grid.validation_[i], pool.Validate(user.id, rules.pipelines, job.seed));
    std::vector<uint32_t> restaurants;
    for (const MaitreRating& rating : user.held) restaurants.push_back(rating.restaurant);
    grid.test_[i].ratings = user.held;
    ASSIGN_OR_RETURN(grid.test_[i].shares,
                     pool.Shares(user.id, rules.pipelines, restaurants, job.seed));
    job.Item(i, count).progress.Report(job.stage, 1);
    return absl::OkStatus();
  }));
  grid.rules_ = std::move(rules);
  return grid;
}

void PipelineGrid::ReplaceAnswers(float threshold, Answers& answers) const {
  const std::vector<Calibration> curves = CalibrateShares(validation_, rules_.pipelines.size());
  const std::vector<size_t> choices = Choose(validation_, threshold);
  Answers votes = Votes(choices, threshold);
  for (size_t user = 0; user < users_.size(); ++user) {
    Answer& answer = answers[places_[user]];
    const std::vector<float>& shares = votes[user].shares;
    for (size_t i = 0; i < shares.size(); ++i) {
      votes[user].chances[i] =
          shares[i] == kNoVotes ? answer.chances[i] : curves[choices[user]](shares[i]);
    }
    answer = std::move(votes[user]);
  }
  // Only users with no classifier have lists left, and their figures would be mistaken for the
  // whole model's.
  for (Answer& answer : answers) answer.list.clear();
}

void PipelineGrid::Tabulate(float threshold, uint64_t seed, const Report& report) const {
  const auto add_row = [&](const std::string& name, const Answers& votes) {
    const Report row = {report.evaluation, name, "grid of " + report.candidate};
    MeasureVotes(users_, votes, seed, row);
    return row;
  };
  const size_t pipelines = rules_.pipelines.size();
  const std::vector<size_t> fair = Choose(validation_, threshold);
  const std::vector<size_t> hindsight = Choose(test_, threshold);
  const std::vector<size_t> shortlist = Shortlist(fair, pipelines);
  const auto exactly = [&](double value) { return Estimate{value, std::nullopt, users_.size()}; };
  for (size_t pipeline = 0; pipeline < pipelines; ++pipeline) {
    const Report row =
        add_row(rules_.names[pipeline], Votes(std::vector(users_.size(), pipeline), threshold));
    if (pipelines == 1) continue;
    row.Add("wins", exactly(absl::c_count(fair, pipeline)));
    row.Add("shortlisted", exactly(absl::c_linear_search(shortlist, pipeline)));
    row.Add("never_wins", exactly(!absl::c_linear_search(fair, pipeline)));
    row.Add("wins_on_test", exactly(absl::c_count(hindsight, pipeline)));
  }
  if (pipelines > 1) {
    add_row("best on validation", Votes(fair, threshold));
    add_row("best of the shortlist", Votes(Choose(validation_, threshold, shortlist), threshold));
    add_row("best on test (not a fair test)", Votes(hindsight, threshold));
    MeasureWinners(fair, threshold, seed,
                   report.Slice("winners on validation in " + report.candidate));
    MeasureWinners(hindsight, threshold, seed,
                   report.Slice("winners on test in " + report.candidate));
  }
  Answers everything;
  for (const TestUser& user : users_) {
    everything.push_back({.chances = std::vector<float>(user.held.size(), 1),
                          .recommended = std::vector<bool>(user.held.size(), true)});
  }
  add_row("recommend everything", everything);
}

void PipelineGrid::MeasureWinners(absl::Span<const size_t> choices, float threshold, uint64_t seed,
                                  const Report& report) const {
  const Answers votes = Votes(choices, threshold);
  for (size_t pipeline = 0; pipeline < rules_.pipelines.size(); ++pipeline) {
    std::vector<TestUser> users;
    Answers theirs;
    for (size_t user = 0; user < users_.size(); ++user) {
      if (choices[user] != pipeline) continue;
      users.push_back(users_[user]);
      theirs.push_back(votes[user]);
    }
    if (users.empty()) continue;
    MeasureVotes(users, theirs, seed, {report.evaluation, rules_.names[pipeline], report.slice});
  }
}

std::vector<size_t> PipelineGrid::Choose(absl::Span<const VoteShares> by_user, float threshold,
                                         absl::Span<const size_t> among) {
  std::vector<size_t> choices;
  for (const VoteShares& votes : by_user) choices.push_back(votes.MostPrecise(threshold, among));
  return choices;
}

Answers PipelineGrid::Votes(absl::Span<const size_t> choices, float threshold) const {
  Answers votes;
  for (size_t user = 0; user < users_.size(); ++user) {
    Answer& answer = votes.emplace_back(Answer{.shares = test_[user].shares[choices[user]],
                                               .pipeline = rules_.names[choices[user]]});
    for (const float share : answer.shares) {
      answer.chances.push_back(std::max(share, 0.0F));
      answer.recommended.push_back(share >= threshold);
    }
  }
  return votes;
}

}  // namespace maitre
