#include "engine/taste/evaluate_stored.h"

#include <algorithm>

#include "engine/parallel.h"
#include "engine/records/status.h"
#include "engine/taste/answers.h"
#include "engine/taste/histories.h"
#include "engine/taste/recommender.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

uint64_t VisitOf(const Review& review) {
  const auto hash = [](absl::string_view id) { return sdk::Hash({id.data(), id.size()}); };
  return sdk::Combine(hash(review.user_id), hash(review.business_id));
}

// The test users, and the data that their answers may draw on.
class UnseenRatings {
 public:
  UnseenRatings(const Snapshot& snapshot, const std::vector<uint64_t>& seen_visits)
      : snapshot_(snapshot), restaurants_(RestaurantsIn(snapshot)), seen_visits_(seen_visits) {
    const Histories all = Histories::Of(snapshot, restaurants_);
    for (size_t i = 0; i < all.ratings.size(); ++i) {
      const absl::string_view user = all.users[all.ratings[i].user].id;
      if (user.empty() || all.reviews[i] == Histories::kNoSingleReview ||
          IsSeen(snapshot.reviews()[all.reviews[i]])) {
        continue;
      }
      if (users_.empty() || users_.back().id != user) users_.push_back({.id = user});
      users_.back().held.push_back(all.ratings[i]);
      ++count_;
    }
  }

  const std::vector<TestUser>& users() const { return users_; }
  size_t count() const { return count_; }

  Snapshot Seen() const {
    Snapshot::Builder builder;
    for (const v1::Business& business : snapshot_.businesses()) builder.Add(business);
    for (const Review& review : snapshot_.reviews()) {
      if (IsSeen(review)) builder.Add(review);
    }
    return std::move(builder).Build();
  }

  // Asks as a client would.
  absl::StatusOr<Answer> Ask(const Recommender& recommender, size_t number) const {
    const TestUser& user = users_[number];
    Answer answer = {.chances = std::vector<float>(user.held.size())};
    v1::RecommendRequest request;
    request.set_user_id(std::string(user.id));
    if (GetsList(number, users_.size())) {
      request.set_limit(kListLength);
      ASSIGN_OR_RETURN(const v1::RecommendResponse list, recommender.Recommend(request));
      for (const v1::Recommendation& each : list.recommendations())
        answer.list.push_back(NumberOf(each));
      request.clear_limit();
    }
    for (const MaitreRating& rating : user.held) {
      request.add_candidate_ids(
          snapshot_.businesses()[restaurants_[rating.restaurant]].business_id());
    }
    ASSIGN_OR_RETURN(const v1::RecommendResponse scored, recommender.Recommend(request));
    for (const v1::Recommendation& each : scored.recommendations()) {
      const auto held =
          std::ranges::lower_bound(user.held, NumberOf(each), {}, &MaitreRating::restaurant);
      answer.chances[held - user.held.begin()] = each.like_probability();
    }
    for (const float chance : answer.chances) {
      answer.recommended.push_back(chance >= kRecommendedChance);
    }
    return answer;
  }

 private:
  bool IsSeen(const Review& review) const {
    return std::ranges::binary_search(seen_visits_, VisitOf(review));
  }

  uint32_t NumberOf(const v1::Recommendation& recommendation) const {
    const size_t position = snapshot_.Find(recommendation.business_id()).value();
    return std::ranges::lower_bound(restaurants_, position) - restaurants_.begin();
  }

  const Snapshot& snapshot_;
  const std::vector<uint32_t> restaurants_;
  const std::vector<uint64_t>& seen_visits_;
  std::vector<TestUser> users_;
  size_t count_ = 0;
};

}  // namespace

void AddVisits(const Snapshot& snapshot, std::vector<uint64_t>& visits) {
  for (const Review& review : snapshot.reviews()) visits.push_back(VisitOf(review));
  std::ranges::sort(visits);
  visits.erase(std::unique(visits.begin(), visits.end()), visits.end());
}

absl::Status EvaluateStoredTaste(const Experiment& experiment, const Snapshot& snapshot,
                                 const Job& job, v1::Evaluation& evaluation) {
  if (experiment.validation || experiment.protocol.taste().ByteSizeLong() > 0) {
    return absl::InvalidArgumentError(
        "these models are tested as stored, on every rating that none was trained on, which takes "
        "no protocol or validation");
  }
  const UnseenRatings test(snapshot, experiment.materials->seen_visits);
  const std::vector<TestUser>& users = test.users();
  if (users.empty()) {
    return absl::FailedPreconditionError(
        "these models can only be told apart on ratings that none was trained on, and the dataset "
        "has none; import newer reviews, with their users");
  }
  RETURN_IF_ERROR(CheckTestRatings(users));
  evaluation.set_protocol(absl::StrCat("Stored models were tested as they are, on ", test.count(),
                                       " ratings by ", users.size(),
                                       " users that none of them was trained on."));
  const Snapshot seen = test.Seen();
  const size_t count = experiment.contenders.size();
  std::vector<Answers> answers(count, Answers(users.size()));
  for (size_t i = 0; i < count; ++i) {
    const Contender& contender = experiment.contenders[i];
    job.Begin("testing", 1.0 * i / count, (i + 1.0) / count);
    const auto recommender = Recommender::Load(*experiment.registry, *contender.artifact, seen);
    RETURN_IF_ERROR(At(contender.name, recommender.status()));
    RETURN_IF_ERROR(TryParallelFor(users.size(), [&](size_t user) -> absl::Status {
      ASSIGN_OR_RETURN(answers[i][user], test.Ask(**recommender, user));
      return absl::OkStatus();
    }));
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
