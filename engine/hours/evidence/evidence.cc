#include "engine/hours/evidence/evidence.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "absl/strings/ascii.h"
#include "engine/text/markup.h"

namespace maitre {
namespace {

constexpr int kMaxQuotes = 5;
// A stated time supports hours that are this near to it.
constexpr int kToleranceMinutes = 15;

// The weights below were chosen by reading the quotes that they gave for real restaurants.
// By Statement::Grade.
constexpr float kGradeWeights[] = {1, 0.7, 0.5, 0.35};
// By Statement::Kind. That a place is open on some day is seldom news.
constexpr float kKindWeights[] = {1, 0.3, 1, 1, 1, 0.6, 0.6, 1, 0};
// "We came for lunch" says less than "we came at 1pm".
constexpr float kMealWeight = 0.5;
// Being open at an hour is worth explaining by the share of restaurants that are then closed, plus
// this.
constexpr float kMinInterest = 0.3;
// A sentence of this many bytes has half the weight, and a longer one than kMaxBytes is not quoted.
constexpr float kHalfWeightBytes = 250;
constexpr size_t kMaxBytes = 400;
// So has one that is this much older than the restaurant's newest review.
constexpr float kHalfWeightSeconds = 2 * 365 * 24 * 3600.F;
// Once a fact has been quoted, the weight of other sentences with it is multiplied by this.
constexpr float kRepeatWeight = 0.35;
// A quote has at least this share of the first one's weight.
constexpr float kMinShare = 0.08;

struct Candidate {
  absl::string_view text;
  const Review* review;
  const Statement* strongest;
  float weight;
};

float WeightOf(const Statement& statement, bool supports, absl::Span<const float> base_rates) {
  float weight = kGradeWeights[statement.grade];
  // A visit on a day that is given as closed is news.
  if (supports || statement.kind != Statement::kOpen) weight *= kKindWeights[statement.kind];
  if (statement.kind != Statement::kOpenDuring) return weight;
  if (statement.grade == Statement::kVisit && statement.end - statement.minute > 60)
    weight *= kMealWeight;
  if (!supports) return weight;
  const int day = statement.days == 0 ? 0 : std::countr_zero(statement.days);
  const int hour = Week::kHoursPerDay * day + (statement.minute + statement.end) / 120;
  return weight * std::min(1.F, kMinInterest + 1 - base_rates[hour % Week::kHours]);
}

Quotes Choose(std::vector<Candidate> candidates) {
  const auto fact = [](const Statement* statement) {
    const bool is_visit = statement->grade == Statement::kVisit;
    return std::tuple(statement->kind, statement->minute / 60,
                      is_visit && statement->kind != Statement::kOpen ? 0 : statement->days);
  };
  Quotes quotes;
  float least = 0;
  while (quotes.size() < kMaxQuotes && !candidates.empty()) {
    const Candidate best = *std::ranges::max_element(candidates, {}, &Candidate::weight);
    if (best.weight <= least) break;
    if (quotes.empty()) least = kMinShare * best.weight;
    v1::Quote& quote = *quotes.Add();
    quote.set_sentence(WithoutMarkup(best.text));
    quote.set_review_id(std::string(best.review->key));
    if (best.review->unix_seconds) quote.mutable_date()->set_seconds(*best.review->unix_seconds);
    std::erase_if(candidates, [&](const Candidate& each) { return each.text == best.text; });
    for (Candidate& each : candidates) {
      if (fact(each.strongest) == fact(best.strongest)) each.weight *= kRepeatWeight;
    }
  }
  return quotes;
}

}  // namespace

std::optional<bool> Supports(const Statement& statement, const WeekHours& week) {
  if (statement.kind == Statement::kClosedForGood) return false;
  const bool says_open = statement.kind != Statement::kClosedDuring && !statement.denied;
  int agree = 0;
  int disagree = 0;
  for (int day = 0; day < Week::kDays; ++day) {
    if (statement.days != 0 && (statement.days >> day & 1) == 0) continue;
    if (!week[day]) continue;
    std::optional<bool> holds = Holds(statement, *week[day], kToleranceMinutes);
    if (week[day]->closed() && statement.days != 0 && statement.kind != Statement::kClosed)
      holds = !says_open;
    if (holds) ++(*holds ? agree : disagree);
  }
  if (agree + disagree == 0) return std::nullopt;
  if (agree == 0) return false;
  // That it does not close at 9 says little for closing at 10.
  if (statement.denied) return std::nullopt;
  if (statement.grade == Statement::kVisit) return true;
  if (statement.kind == Statement::kClosed || statement.kind == Statement::kOpen)
    return disagree == 0;
  if (agree >= disagree) return true;
  return statement.days != 0 ? std::optional(false) : std::nullopt;
}

Evidence FindEvidence(absl::Span<const Remark> remarks, absl::Span<const Review> reviews,
                      const WeekHours& week, absl::Span<const float> base_rates) {
  std::optional<int64_t> newest;
  for (const Review& review : reviews) newest = std::max(newest, review.unix_seconds);
  std::vector<Candidate> supporting;
  std::vector<Candidate> contradicting;
  for (auto next = remarks.begin(); next != remarks.end();) {
    const Remark& first = *next;
    const Review& review = reviews[first.record];
    const Candidate blank = {
        absl::StripAsciiWhitespace(review.text.substr(first.first_byte, first.bytes)), &review};
    // Against the week, and for it.
    std::array sides = {blank, blank};
    for (; next != remarks.end() && next->review == first.review &&
           next->first_byte == first.first_byte;
         ++next) {
      const std::optional<bool> supports = Supports(next->statement, week);
      if (!supports) continue;
      const float weight = WeightOf(next->statement, *supports, base_rates);
      if (weight > sides[*supports].weight)
        sides[*supports] = {blank.text, &review, &next->statement, weight};
    }
    const bool supports = sides[0].strongest == nullptr;
    Candidate candidate = sides[supports];
    if (candidate.strongest == nullptr || blank.text.size() > kMaxBytes) continue;
    const double age = !newest               ? 0
                       : review.unix_seconds ? 1.0 * *newest - *review.unix_seconds
                                             : kHalfWeightSeconds;
    candidate.weight /= (1 + blank.text.size() / kHalfWeightBytes) * (1 + age / kHalfWeightSeconds);
    (supports ? supporting : contradicting).push_back(candidate);
  }
  return {Choose(std::move(supporting)), Choose(std::move(contradicting))};
}

}  // namespace maitre
