#include "engine/taste/per_user/voting.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "engine/evaluation/split.h"
#include "engine/pipeline/features.h"
#include "engine/pipeline/word_lists.h"
#include "maitre/component.h"
#include "maitre/hash.h"
#include "maitre/views.h"

namespace maitre {
namespace {

constexpr uint32_t kValidateOneIn = 4;
// Reviews are classed about this many at a time, which bounds the memory that features take.
constexpr size_t kBatchReviews = 8192;

std::string ShortName(const Pipeline& pipeline) {
  const auto last_step = [](std::string* out, const std::vector<Step>& branch) {
    out->append(branch.back().component->name);
  };
  return absl::StrCat(absl::StrJoin(pipeline.branches, "+", last_step), " | ",
                      pipeline.learner->component->name);
}

bool IsForValidation(const Review& review) {
  const std::string key = absl::StrCat(review.user_id, "|", review.business_id);
  return Draw(key, Lot::kTuningFold) % kValidateOneIn == 0;
}

// Returns `hidden`, with flags added for the reviews that are needed neither to train the voters'
// classifiers, nor to validate them, nor to score the candidates.
std::vector<bool> Unneeded(const Snapshot& snapshot, std::vector<bool> hidden,
                           absl::Span<const absl::string_view> voters, Candidates candidates) {
  if (!candidates) return hidden;
  hidden.resize(snapshot.reviews().size());
  const absl::flat_hash_set<absl::string_view> ids(voters.begin(), voters.end());
  const absl::flat_hash_set<uint32_t> asked(candidates->begin(), candidates->end());
  for (uint32_t number = 0; const uint32_t restaurant : RestaurantsIn(snapshot)) {
    if (asked.contains(number++)) continue;
    const absl::Span<const Review> reviews = snapshot.ReviewsOf(restaurant);
    if (absl::c_any_of(reviews, [&](const Review& review) {
          return ids.contains(review.user_id) && IsForValidation(review);
        }))
      continue;
    for (const Review& review : reviews) {
      if (!ids.contains(review.user_id)) hidden[&review - snapshot.reviews().data()] = true;
    }
  }
  return hidden;
}

// One person's classifiers, which share their features.
class OwnClassifiers {
 public:
  OwnClassifiers(const MaitreCorpus& corpus, absl::Span<const Pipeline> pipelines, uint64_t seed)
      : corpus_(corpus), job_{.seed = seed} {
    for (const Pipeline& pipeline : pipelines)
      members_.push_back({features_.Add(pipeline), Instance(*pipeline.learner)});
  }

  // Reviews go by their positions in the corpus.
  absl::Status Fit(absl::Span<const uint32_t> reviews) {
    Labels likes = {.values = Block::Dense(reviews.size(), 1)};
    for (size_t i = 0; i < reviews.size(); ++i)
      likes.values.values[i] = corpus_.reviews[reviews[i]].stars >= kLikeStars;
    const size_t liked = absl::c_count(likes.values.values, 1);
    if (liked == 0 || liked == reviews.size()) {
      only_verdict_ = liked > 0;
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(
        const std::vector<Block> blocks,
        features_.Fit({.corpus = &corpus_, .rows = RowsOf(reviews), .labels = &likes}, job_));
    for (auto& [inputs, classifier] : members_)
      RETURN_IF_ERROR(classifier.Fit({.blocks = inputs.From(blocks), .labels = &likes}, job_));
    return absl::OkStatus();
  }

  // For each classifier, whether each review is good.
  absl::StatusOr<std::vector<std::vector<bool>>> Judge(absl::Span<const uint32_t> reviews) const {
    std::vector verdicts(members_.size(),
                         std::vector<bool>(reviews.size(), only_verdict_.value_or(false)));
    if (only_verdict_ || reviews.empty()) return verdicts;
    ASSIGN_OR_RETURN(const std::vector<Block> blocks,
                     features_.Apply({.corpus = &corpus_, .rows = RowsOf(reviews)}, job_));
    for (size_t i = 0; i < members_.size(); ++i) {
      const auto& [inputs, classifier] = members_[i];
      ASSIGN_OR_RETURN(const Block scores, classifier.Apply({.blocks = inputs.From(blocks)}, job_));
      const float cut = classifier.step().can(MAITRE_GIVES_MARGINS) ? 0 : 0.5;
      for (size_t row = 0; row < reviews.size(); ++row) verdicts[i][row] = scores.values[row] > cut;
    }
    return verdicts;
  }

 private:
  struct Member {
    Features::Selection inputs;
    Instance classifier;
  };

  // A row for each review, pointing into `reviews`.
  std::vector<MaitreRow> RowsOf(absl::Span<const uint32_t> reviews) const {
    std::vector<MaitreRow> rows;
    for (const uint32_t& review : reviews)
      rows.push_back({&review, 1, corpus_.reviews[review].restaurant});
    return rows;
  }

  const MaitreCorpus& corpus_;
  Job job_;
  Features features_;
  std::vector<Member> members_;
  std::optional<bool> only_verdict_;  // Set if the person liked everything, or nothing.
};

}  // namespace

RecipeForm PerUserForm(const RecipeForm& fallback) {
  RecipeForm form = fallback;
  form.name = "per_user";
  form.slots.insert(form.slots.begin(),
                    {"pipelines", SlotForm::kFeaturesAndClassifier, 1, SlotForm::kMany});
  form.settings.insert(
      form.settings.end(),
      {sdk::Number(
           "threshold", "0.7", 0, 1,
           "Recommend a restaurant if at least this share of its reviews are classed as good."),
       sdk::Integer("min_reviews", "20", 2, 1e9,
                    "The reviews with text and stars that a user needs for a classifier."),
       sdk::Integer(
           "users", "20", 1, 1e6,
           "The most users to fit a classifier for. Those with the most reviews come first."),
       sdk::Text(kPositiveWords, "",
                 "The value of the parameter \"positive\" in every step that has it."),
       sdk::Text(kNegativeWords, "",
                 "The value of the parameter \"negative\" in every step that has it.")});
  return form;
}

absl::StatusOr<VotingRules> VotingRules::Of(const Recipe& recipe) {
  ASSIGN_OR_RETURN(const Recipe worded, WithWordLists(recipe, recipe.setting(kPositiveWords).text,
                                                      recipe.setting(kNegativeWords).text));
  VotingRules rules = {.pipelines = worded.slot("pipelines"),
                       .threshold = static_cast<float>(recipe.setting("threshold").number),
                       .min_reviews = static_cast<size_t>(recipe.setting("min_reviews").number),
                       .users = static_cast<size_t>(recipe.setting("users").number)};
  for (const Pipeline& pipeline : rules.pipelines) {
    std::string name = ShortName(pipeline);
    if (absl::c_linear_search(rules.names, name))
      absl::StrAppend(&name, " (", rules.names.size() + 1, ")");
    rules.names.push_back(std::move(name));
  }
  return rules;
}

size_t VoteShares::MostPrecise(float threshold, absl::Span<const size_t> among) const {
  size_t best = 0;
  std::pair<double, size_t> best_merit = {-1, 0};
  for (size_t pipeline = 0; pipeline < shares.size(); ++pipeline) {
    if (!among.empty() && !absl::c_linear_search(among, pipeline)) continue;
    size_t picks = 0;
    double liked = 0;
    for (size_t i = 0; i < ratings.size(); ++i) {
      if (shares[pipeline][i] < threshold) continue;
      ++picks;
      liked += Likes(ratings[i]);
    }
    const std::pair merit(liked / std::max<size_t>(picks, 1), picks);
    if (merit > best_merit) std::tie(best, best_merit) = std::tie(pipeline, merit);
  }
  return best;
}

std::vector<Calibration> CalibrateShares(absl::Span<const VoteShares> by_user, size_t pipelines) {
  std::vector<Calibration> curves;
  for (size_t pipeline = 0; pipeline < pipelines; ++pipeline) {
    // A like and a dislike at each end keep the curve modest when there are few ratings.
    std::vector<float> shares = {0, 0, 1, 1};
    std::vector<float> likes = {0, 1, 0, 1};
    for (const VoteShares& votes : by_user) {
      for (size_t i = 0; i < votes.ratings.size(); ++i) {
        if (votes.shares[pipeline][i] == kNoVotes) continue;
        shares.push_back(votes.shares[pipeline][i]);
        likes.push_back(Likes(votes.ratings[i]));
      }
    }
    curves.push_back(Calibration::Fit(shares, likes));
  }
  return curves;
}

std::vector<absl::string_view> ChooseVoters(const Snapshot& snapshot,
                                            const std::vector<bool>& hidden,
                                            const VotingRules& rules) {
  absl::flat_hash_map<absl::string_view, uint32_t> counts;
  for (const uint32_t restaurant : RestaurantsIn(snapshot)) {
    for (const Review& review : snapshot.ReviewsOf(restaurant)) {
      if (!hidden.empty() && hidden[&review - snapshot.reviews().data()]) continue;
      if (review.stars && !review.text.empty() && !review.user_id.empty()) ++counts[review.user_id];
    }
  }
  std::vector<Histories::User> users;
  for (const auto& [id, count] : counts) {
    if (count >= rules.min_reviews) users.push_back({.id = id, .review_count = count});
  }
  KeepHeaviest(users, rules.users);
  std::vector<absl::string_view> ids;
  for (const Histories::User& user : users) ids.push_back(user.id);
  return ids;
}

ReviewPool::ReviewPool(const Snapshot& snapshot, const std::vector<bool>& hidden,
                       absl::Span<const absl::string_view> voters, Candidates candidates)
    : corpus_(snapshot, RestaurantsIn(snapshot), Unneeded(snapshot, hidden, voters, candidates)) {
  for (const absl::string_view voter : voters) written_by_.try_emplace(voter);
  // The corpus has some of the snapshot's reviews, in the same order.
  const MaitreCorpus& corpus = corpus_.view();
  for (const Review& review : snapshot.reviews()) {
    const size_t next = reviews_.size();
    if (next == corpus.review_count) break;
    if (review.text.empty() || review.text.data() != corpus.reviews[next].text.data) continue;
    const auto voter = written_by_.find(review.user_id);
    if (voter != written_by_.end()) voter->second.push_back(next);
    reviews_.push_back(&review);
  }
}

absl::StatusOr<std::vector<std::vector<float>>> ReviewPool::Shares(
    absl::string_view voter, absl::Span<const Pipeline> pipelines,
    absl::Span<const uint32_t> restaurants, uint64_t seed) const {
  std::vector<uint32_t> training_reviews = written_by_.at(voter);
  std::erase_if(training_reviews, [&](uint32_t position) { return !reviews_[position]->stars; });
  return Count(voter, training_reviews, pipelines, restaurants, seed);
}

absl::StatusOr<VoteShares> ReviewPool::Validate(absl::string_view voter,
                                                absl::Span<const Pipeline> pipelines,
                                                uint64_t seed) const {
  VoteShares votes;
  std::vector<uint32_t> training_reviews;
  std::vector<uint32_t> restaurants;
  for (const uint32_t position : written_by_.at(voter)) {
    if (!reviews_[position]->stars) continue;
    if (!IsForValidation(*reviews_[position])) {
      training_reviews.push_back(position);
      continue;
    }
    const MaitreReview& review = corpus_.view().reviews[position];
    restaurants.push_back(review.restaurant);
    votes.ratings.push_back({.restaurant = review.restaurant, .stars = review.stars});
  }
  ASSIGN_OR_RETURN(votes.shares, Count(voter, training_reviews, pipelines, restaurants, seed));
  return votes;
}

absl::StatusOr<std::vector<std::vector<float>>> ReviewPool::Count(
    absl::string_view voter, absl::Span<const uint32_t> training_reviews,
    absl::Span<const Pipeline> pipelines, absl::Span<const uint32_t> restaurants,
    uint64_t seed) const {
  OwnClassifiers classifiers(corpus_.view(), pipelines,
                             sdk::Combine(seed, sdk::Hash({voter.data(), voter.size()})));
  RETURN_IF_ERROR(classifiers.Fit(training_reviews));
  const std::vector<uint32_t>& own = written_by_.at(voter);
  std::vector<std::vector<float>> shares(pipelines.size());
  for (size_t next = 0; next < restaurants.size();) {
    std::vector<uint32_t> batch;
    std::vector<size_t> ends;  // Of each restaurant's reviews in the batch.
    while (next < restaurants.size() && batch.size() < kBatchReviews) {
      const MaitreRow& row = corpus_.rows()[restaurants[next++]];
      std::ranges::set_difference(sdk::ReviewsOf(row), own, std::back_inserter(batch));
      ends.push_back(batch.size());
    }
    ASSIGN_OR_RETURN(const auto verdicts, classifiers.Judge(batch));
    for (size_t pipeline = 0; pipeline < pipelines.size(); ++pipeline) {
      const auto first = verdicts[pipeline].begin();
      for (size_t begin = 0; const size_t end : ends) {
        const float good = std::count(first + begin, first + end, true);
        shares[pipeline].push_back(end == begin ? kNoVotes : good / (end - begin));
        begin = end;
      }
    }
  }
  return shares;
}

}  // namespace maitre
