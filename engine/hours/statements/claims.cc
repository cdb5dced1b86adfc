#include "engine/hours/statements/claims.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>

namespace maitre {
namespace {

// The weights that settle disagreements. The labelled reviews at hand have no dates, so these were
// set by judgement: one review outweighs three that are a year older, but not two of last month.
constexpr float kHalfLifeSeconds = 180 * 24 * 3600.F;
constexpr float kUndatedWeight = 0.25;  // Beside reviews that have dates.
constexpr float kSupersededWeight = 0.02;
constexpr float kLooseWeight = 0.6;
constexpr float kUsualDayWeight = 0.4;  // "They close at 9", beside "they close at 11 on Fridays".

// What one review says on one question about one day.
struct Vote {
  const Remark* remark;
  Statement says;  // With no days or change, and never loose.
  bool loose;
  float weight = 1;

  bool change() const { return remark->statement.change; }
  DaySet days() const { return remark->statement.days; }

  // Of two votes of one review, the greater counts.
  auto Rank() const {
    return std::tuple(change(), days() != 0, !loose, -std::popcount(days()), !says.denied);
  }
};

// Statements that can disagree answer the same question: whether the day is open, when it opens,
// when it closes, or whether it is open from one time to another.
using Question = std::tuple<Claim::Topic, int, int>;

Claim::Topic TopicOf(const Statement& statement) {
  switch (statement.kind) {
    case Statement::kClosed:
      return Claim::kClosedDay;
    case Statement::kOpen:
      return Claim::kOpenDay;
    case Statement::kOpensAt:
      return Claim::kOpeningTime;
    case Statement::kClosesAt:
      return Claim::kClosingTime;
    case Statement::kAllHours:
      return statement.denied ? Claim::kClosingTime : Claim::kAllHours;
    default:
      return Claim::kPartOfDay;
  }
}

Question QuestionOf(const Statement& statement) {
  const Claim::Topic topic = TopicOf(statement);
  if (topic == Claim::kPartOfDay) return {topic, statement.minute, statement.end};
  if (statement.grade == Statement::kPartial) return {topic, -1, 0};
  if (topic == Claim::kAllHours) return {Claim::kClosingTime, 0, 0};
  return {topic == Claim::kOpenDay ? Claim::kClosedDay : topic, 0, 0};
}

bool SameValue(const Statement& one, const Statement& other) {
  return one.kind == other.kind &&
         (one.minute == other.minute || one.minute == other.other_minute ||
          one.other_minute == other.minute);
}

bool Agree(const Statement& one, const Statement& other) {
  return SameValue(one, other) && one.denied == other.denied;
}

// "Not at 9" is against "at 9", but not against "at 10".
bool Disagree(const Statement& one, const Statement& other) {
  return one.denied || other.denied ? SameValue(one, other) && one.denied != other.denied
                                    : !SameValue(one, other);
}

bool MakesClaim(const Statement& statement) {
  // A restaurant is open for at least as long as its kitchen.
  if (statement.grade == Statement::kPartial)
    return statement.kind == Statement::kClosesAt && !statement.denied;
  if (statement.grade == Statement::kVisit || statement.kind >= Statement::kClosedForGood)
    return false;
  return TopicOf(statement) != Claim::kPartOfDay || statement.grade == Statement::kFirm;
}

void Weigh(std::vector<Vote>& votes) {
  std::optional<int64_t> newest;
  const Vote* change = nullptr;  // The newest.
  bool any_names_day = false;
  for (const Vote& vote : votes) {
    newest = std::max(newest, vote.remark->unix_seconds);
    any_names_day = any_names_day || vote.days() != 0;
    if (vote.change() &&
        (change == nullptr || change->remark->unix_seconds < vote.remark->unix_seconds))
      change = &vote;
  }
  for (Vote& vote : votes) {
    const std::optional<int64_t> date = vote.remark->unix_seconds;
    if (newest)
      vote.weight = date ? std::exp2((1.0 * *date - *newest) / kHalfLifeSeconds) : kUndatedWeight;
    if (vote.loose) vote.weight *= kLooseWeight;
    if (any_names_day && vote.days() == 0) vote.weight *= kUsualDayWeight;
    if (change != nullptr && date <= change->remark->unix_seconds &&
        Disagree(vote.says, change->says) &&
        !(vote.change() && date == change->remark->unix_seconds)) {
      vote.weight *= kSupersededWeight;
    }
  }
}

Claim Tally(std::vector<Vote>& votes, int day) {
  Weigh(votes);
  // There are few different answers, however many votes.
  std::vector<std::pair<Statement, float>> answers;
  for (const Vote& vote : votes) {
    auto same =
        std::ranges::find_if(answers, [&](auto& each) { return Agree(each.first, vote.says); });
    if (same == answers.end()) same = answers.insert(same, {vote.says, 0});
    if (!vote.says.other_minute) same->first = vote.says;
    same->second += vote.weight;
  }
  const auto opposed = [&](const Statement& statement, bool only_denials) {
    float sum = 0;
    for (const auto& [other, weight] : answers) {
      if (Disagree(statement, other) && (other.denied || !only_denials)) sum += weight;
    }
    return sum;
  };
  // A denial says little, so it wins only where no other answer is left standing.
  const auto& [statement, weight] = *std::ranges::max_element(answers, {}, [&](const auto& each) {
    return std::pair(!each.first.denied && each.second > opposed(each.first, true), each.second);
  });
  Claim claim = {.topic = TopicOf(statement),
                 .day = day,
                 .statement = statement,
                 .opposition = opposed(statement, false) / weight};
  for (const Vote& vote : votes) {
    if (!Agree(vote.says, statement)) continue;
    ++claim.reviews;
    claim.loose += vote.loose;
    claim.names_day = claim.names_day || vote.days() != 0;
    claim.change = claim.change || vote.change();
    claim.reviews_since = std::max(claim.reviews_since, vote.remark->reviews_since);
  }
  return claim;
}

}  // namespace

std::vector<Claim> ClaimsOf(absl::Span<const Remark> remarks) {
  std::map<Question, std::array<std::vector<Vote>, Week::kDays>> questions;
  const auto cast = [&](const Vote& vote) {
    auto& by_day = questions[QuestionOf(vote.says)];
    for (int day = 0; day < Week::kDays; ++day) {
      if (vote.days() != 0 && (vote.days() >> day & 1) == 0) continue;
      std::vector<Vote>& votes = by_day[day];
      if (votes.empty() || votes.back().remark->review != vote.remark->review) {
        votes.push_back(vote);
      } else if (votes.back().Rank() < vote.Rank()) {
        votes.back() = vote;
      }
    }
  };
  for (const Remark& remark : remarks) {
    Statement says = remark.statement;
    if (!MakesClaim(says)) continue;
    const bool loose = says.grade != Statement::kFirm;
    const bool implies_open = says.days != 0 && !says.denied && says.kind > Statement::kOpen &&
                              says.kind != Statement::kClosedDuring;
    says.days = 0;
    if (says.grade == Statement::kLoose) says.grade = Statement::kFirm;
    says.change = false;
    cast({&remark, says, loose});
    if (implies_open) cast({&remark, {.kind = Statement::kOpen}, /*loose=*/true});
  }
  std::vector<Claim> claims;
  for (auto& [question, by_day] : questions) {
    for (int day = 0; day < Week::kDays; ++day) {
      if (!by_day[day].empty()) claims.push_back(Tally(by_day[day], day));
    }
  }
  std::ranges::stable_sort(claims, {}, &Claim::topic);
  return claims;
}

}  // namespace maitre
