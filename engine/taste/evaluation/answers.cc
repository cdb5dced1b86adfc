#include "engine/taste/evaluation/answers.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "engine/evaluation/labels.h"
#include "engine/taste/history/histories.h"

namespace maitre {
namespace {

// One user's part of each sum in a Ratio. With no `whole`, the user does not count.
struct Term {
  double part = 0;
  double whole = 0;
};

struct Metric {
  const char* name;
  Term (*of)(const TestUser&, const Answer&);
};

std::vector<Outcome> OutcomesOf(const TestUser& user, absl::Span<const float> scores,
                                uint32_t unit = 0) {
  std::vector<Outcome> outcomes;
  for (size_t i = 0; i < scores.size(); ++i)
    outcomes.push_back({unit, scores[i], Likes(user.held[i])});
  return outcomes;
}

std::vector<Outcome> OutcomesOf(absl::Span<const TestUser> users, const Answers& answers) {
  std::vector<Outcome> all;
  for (uint32_t i = 0; i < users.size(); ++i)
    absl::c_copy(OutcomesOf(users[i], answers[i].chances, i), std::back_inserter(all));
  return all;
}

// The mean over ratings of each(chance, recommended, liked).
template <typename Each>
Term Mean(const TestUser& user, const Answer& answer, Each each) {
  Term term = {0, 1.0 * answer.chances.size()};
  for (size_t i = 0; i < answer.chances.size(); ++i)
    term.part += each(answer.chances[i], answer.recommended[i], Likes(user.held[i]));
  return term;
}

// The share of likes among the `picks` restaurants with the highest scores. A tie at the last place
// counts at its expected value. The score is the vote share if there is one, as in a list, or else
// the chance.
Term PrecisionOfBest(const TestUser& user, const Answer& answer, size_t picks) {
  std::vector<Outcome> outcomes =
      OutcomesOf(user, answer.shares.empty() ? answer.chances : answer.shares);
  if (outcomes.empty() || picks == 0) return {};
  std::ranges::sort(outcomes, std::greater(), &Outcome::score);
  const auto tied = std::ranges::equal_range(outcomes, outcomes[picks - 1].score, std::greater(),
                                             &Outcome::score);
  const double tied_rate = 1.0 * std::ranges::count_if(tied, &Outcome::happened) / tied.size();
  const double above = std::ranges::count_if(outcomes.begin(), tied.begin(), &Outcome::happened);
  return {above + tied_rate * (picks - (tied.begin() - outcomes.begin())), 1.0 * picks};
}

// Gives every user the same weight.
Term PerUser(Term term) { return term.whole > 0 ? Term{term.part / term.whole, 1} : Term{}; }

Term UserAuc(const TestUser& user, const Answer& answer) {
  const std::optional<double> auc = Auc(OutcomesOf(user, answer.chances));
  return auc ? Term{*auc, 1} : Term{};
}

Term Loss(const TestUser& user, const Answer& answer) {
  return Mean(user, answer, [](float chance, bool, bool liked) { return LogLoss(chance, liked); });
}

Term Gap(const TestUser& user, const Answer& answer) {
  return Mean(user, answer, [](float chance, bool, bool liked) { return chance - liked; });
}

Term Accuracy(const TestUser& user, const Answer& answer) {
  return Mean(user, answer,
              [](float chance, bool, bool liked) { return (chance >= 0.5) == liked; });
}

Term RuleAccuracy(const TestUser& user, const Answer& answer) {
  return Mean(user, answer, [](float, bool picked, bool liked) { return picked == liked; });
}

Term Coverage(const TestUser& user, const Answer& answer) {
  return Mean(user, answer, [](float, bool picked, bool) { return picked; });
}

Term Precision(const TestUser& user, const Answer& answer) {
  return {Mean(user, answer, [](float, bool picked, bool liked) { return picked && liked; }).part,
          Coverage(user, answer).part};
}

Term UserPrecision(const TestUser& user, const Answer& answer) {
  return PerUser(Precision(user, answer));
}

// The precision minus the user's own like rate, which is the precision of recommending everything.
Term PrecisionGain(const TestUser& user, const Answer& answer) {
  Term term = UserPrecision(user, answer);
  term.part -= 1.0 * absl::c_count_if(user.held, Likes) / user.held.size();
  return term;
}

Term TopQuarterPrecision(const TestUser& user, const Answer& answer) {
  return PerUser(PrecisionOfBest(user, answer, (user.held.size() + 3) / 4));
}

bool IsHit(const TestUser& user, uint32_t restaurant) {
  return std::ranges::binary_search(user.chosen, restaurant);
}

Term Recall(const TestUser& user, const Answer& answer) {
  if (answer.list.empty()) return {};
  const double hits = absl::c_count_if(answer.list, std::bind_front(IsHit, std::cref(user)));
  return PerUser({hits, 1.0 * user.chosen.size()});
}

Term Ndcg(const TestUser& user, const Answer& answer) {
  Term gain;
  for (size_t place = 0; place < answer.list.size(); ++place) {
    gain.part += IsHit(user, answer.list[place]) / std::log2(place + 2);
    gain.whole += (place < user.chosen.size()) / std::log2(place + 2);
  }
  return PerUser(gain);
}

constexpr Metric kUserAuc = {"user_auc", UserAuc};
constexpr Metric kLoss = {"log_loss", Loss};
constexpr Metric kGap = {"calibration_gap", Gap};
constexpr Metric kAccuracy = {"accuracy", Accuracy};
constexpr Metric kTopQuarter = {"top_quarter_precision", TopQuarterPrecision};
constexpr Metric kPrecision = {"precision", Precision};
constexpr Metric kCoverage = {"coverage", Coverage};
constexpr Metric kRecall = {"recall_at_20", Recall};
constexpr Metric kNdcg = {"ndcg_at_20", Ndcg};

Ratio RatioOf(size_t users, const std::function<Term(size_t)>& term_of) {
  Ratio ratio;
  for (size_t i = 0; i < users; ++i) {
    const Term term = term_of(i);
    ratio.Add(term.part, term.whole);
  }
  return ratio;
}

std::optional<Estimate> Sum(size_t users, const std::function<Term(size_t)>& term_of) {
  return RatioOf(users, term_of).Result();
}

std::optional<Estimate> Difference(const Metric& metric, absl::Span<const TestUser> users,
                                   const Answers& answers, const Answers& others) {
  const auto ratio_of = [&](const Answers& given) {
    return RatioOf(users.size(), [&](size_t i) { return metric.of(users[i], given[i]); });
  };
  return ratio_of(answers).Less(ratio_of(others));
}

void AddAll(absl::Span<const TestUser> users, const Answers& answers, uint64_t seed,
            const Report& report, std::initializer_list<Metric> metrics) {
  report.Add("auc", AucWithInterval(OutcomesOf(users, answers), seed));
  for (const auto& metric : metrics) {
    report.Add(metric.name,
               Sum(users.size(), [&](size_t i) { return metric.of(users[i], answers[i]); }));
  }
}

}  // namespace

Estimate LogLossOf(absl::Span<const TestUser> users, const Answers& answers) {
  return Sum(users.size(), [&](size_t i) { return Loss(users[i], answers[i]); })
      .value_or(Estimate{});
}

Estimate NdcgShortfallOf(absl::Span<const TestUser> users, const Answers& answers) {
  const auto shortfall = [&](size_t i) {
    const Term gain = Ndcg(users[i], answers[i]);
    return Term{gain.whole - gain.part, gain.whole};
  };
  return Sum(users.size(), shortfall).value_or(Estimate{});
}

void Measure(absl::Span<const TestUser> users, const Answers& answers, uint64_t seed,
             const Report& report) {
  AddAll(users, answers, seed, report,
         {kUserAuc, kLoss, kGap, kAccuracy, kTopQuarter, kPrecision, kCoverage, kRecall, kNdcg});
}

void MeasureBriefly(absl::Span<const TestUser> users, const Answers& answers, uint64_t seed,
                    const Report& report) {
  AddAll(users, answers, seed, report,
         {kUserAuc, kLoss, kGap, kPrecision, kCoverage, kRecall, kNdcg});
}

void Compare(absl::Span<const TestUser> users, const Answers& answers, const Answers& first,
             uint64_t seed, const Report& report) {
  report.Add("equal_coverage_precision", Sum(users.size(), [&](size_t i) {
               return PrecisionOfBest(users[i], answers[i],
                                      absl::c_count(first[i].recommended, true));
             }));
  if (&answers == &first) return;
  report.Add("auc_over_first",
             AucDifference(OutcomesOf(users, answers), OutcomesOf(users, first), seed));
  for (const Metric& metric : {kUserAuc, kLoss, kTopQuarter, kRecall, kNdcg}) {
    report.Add(absl::StrCat(metric.name, "_over_first"), Difference(metric, users, answers, first));
  }
}

void CompareLists(absl::Span<const TestUser> users, const Answers& answers, const Answers& others,
                  const char* name, const Report& report) {
  for (const Metric& metric : {kRecall, kNdcg}) {
    report.Add(absl::StrCat(metric.name, "_over_", name),
               Difference(metric, users, answers, others));
  }
}

void ReportDifferences(absl::Span<const TestUser> users, const Answers& answers,
                       const Answers& others, uint64_t seed, const Report& report) {
  report.Add(DifferenceIn("auc"),
             AucDifference(OutcomesOf(users, answers), OutcomesOf(users, others), seed));
  for (const Metric& metric : {kUserAuc, kLoss, kAccuracy, kPrecision, kTopQuarter, kRecall, kNdcg})
    report.Add(DifferenceIn(metric.name), Difference(metric, users, answers, others));
}

absl::Status CheckTestRatings(absl::Span<const TestUser> users) {
  size_t likes = 0;
  size_t ratings = 0;
  for (const TestUser& user : users) {
    likes += absl::c_count_if(user.held, Likes);
    ratings += user.held.size();
  }
  return CheckLikesAndDislikes(likes, ratings, "test on");
}

void MeasureVotes(absl::Span<const TestUser> users, const Answers& answers, uint64_t seed,
                  const Report& report) {
  AddAll(users, answers, seed, report,
         {kLoss,
          {"accuracy", RuleAccuracy},
          kPrecision,
          kCoverage,
          {"user_precision", UserPrecision},
          {"precision_gain", PrecisionGain}});
}

}  // namespace maitre
