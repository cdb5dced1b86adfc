#include "engine/hours/closures/closure_scores.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/evaluation/cities.h"
#include "engine/hours/evaluation/hours_split.h"

namespace maitre {
namespace {

constexpr double kPrecision = 0.85;

void AddOutcome(const ClosureModel& model, const ClosureExample& example,
                std::vector<Outcome>& outcomes) {
  outcomes.push_back({static_cast<uint32_t>(outcomes.size()),
                      model.Probability(example.business->business_id(), example.signs).value_or(0),
                      example.business->closed_for_good()});
}

void ReportOutcomes(const std::vector<Outcome>& outcomes, const Report& report) {
  report.Add("closed_for_good_recall", RecallAtPrecision(outcomes, kPrecision));
  Ratio precision;
  for (const Outcome& outcome : outcomes) {
    if (outcome.score >= kLikelyClosed) precision.Add(outcome.happened);
  }
  report.Add("likely_closed_precision", precision.Result());
}

}  // namespace

std::optional<Estimate> RecallAtPrecision(std::vector<Outcome> outcomes, double precision) {
  std::ranges::sort(outcomes, std::greater(), &Outcome::score);
  size_t happened = 0;
  size_t found = 0;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    happened += outcomes[i].happened;
    const bool tied = i + 1 < outcomes.size() && outcomes[i + 1].score == outcomes[i].score;
    if (!tied && happened >= precision * (i + 1)) found = happened;
  }
  if (happened == 0) return std::nullopt;
  // The threshold is read off the same outcomes, which a binomial interval would ignore.
  return Estimate{static_cast<double>(found) / happened, std::nullopt, happened};
}

ClosureTest::ClosureTest(const v1::HoursProtocol& protocol, bool validation,
                         std::vector<ClosureExample> examples, std::vector<ClosureExample> other)
    : folds_(protocol.has_folds() ? protocol.folds() : 1) {
  const auto fold_of = [&](const v1::Business& business) -> int {
    if (protocol.has_folds()) return Draw(business.business_id(), Lot::kFold) % folds_;
    if (protocol.has_test_dataset()) return kNeverTested;
    const bool tested = protocol.has_city() ? IsIn(business, protocol.city())
                                            : DefaultPart(business) ==
                                                  (validation ? Part::kValidation : Part::kTest);
    return tested ? 0 : kNeverTested;
  };
  absl::flat_hash_set<absl::string_view> ids;
  for (std::vector<ClosureExample>* source : {&examples, &other}) {
    for (ClosureExample& example : *source) {
      const v1::Business& business = *example.business;
      if (validation && DefaultPart(business) == Part::kTest) continue;
      if (ids.insert(business.business_id()).second)
        members_.push_back({std::move(example), source == &other ? 0 : fold_of(business)});
    }
  }
}

void ClosureTest::ReportFitted(const Report& report) {
  if (!fitted_) {
    std::vector<Outcome> outcomes;
    for (int fold = 0; fold < folds_; ++fold) {
      std::vector<ClosureExample> training;
      for (const Member& member : members_) {
        if (member.fold != fold) training.push_back(member.example);
      }
      ClosureModel model;
      model.Fit(training);
      for (const Member& member : members_) {
        if (member.fold == fold) AddOutcome(model, member.example, outcomes);
      }
    }
    fitted_ = std::move(outcomes);
  }
  ReportOutcomes(*fitted_, report);
}

void ClosureTest::ReportStored(const ClosureModel& model, bool everything,
                               const Report& report) const {
  std::vector<Outcome> outcomes;
  for (const auto& [example, fold] : members_) {
    if ((everything || fold != kNeverTested) && !model.TrainedOn(example.business->business_id()))
      AddOutcome(model, example, outcomes);
  }
  ReportOutcomes(outcomes, report);
}

}  // namespace maitre
