#include "engine/hours/hours_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/status.h"
#include "engine/hours/evidence/evidence.h"
#include "engine/parallel.h"

namespace maitre {
namespace {

using Response = v1::PredictHoursResponse;
using Answers = std::vector<Response>;

absl::Status NeedsFolds(const char* what) {
  return absl::FailedPreconditionError(
      absl::StrCat(what, " needs a cross-fitted model; train it with the setting folds=4"));
}

}  // namespace

float ExpectedError(const Week& week, absl::Span<const float> probabilities) {
  float wrong = 0;
  for (int hour = 0; hour < Week::kHours; ++hour)
    wrong += std::abs(week.open(hour) - probabilities[hour]);
  return wrong / Week::kHours;
}

absl::StatusOr<std::unique_ptr<const HoursModel>> HoursModel::Load(const Registry& registry,
                                                                   absl::string_view artifact) {
  std::unique_ptr<HoursModel> model;
  RETURN_IF_ERROR(ReadArtifact(artifact, v1::HOURS, registry, HoursRecipes(),
                               [&](const Recipe& recipe, sdk::State& state) {
                                 model = std::make_unique<HoursModel>(recipe);
                                 model->format_ = FormatOfArtifact(artifact);
                                 state(*model);
                               }));
  return model;
}

void HoursModel::Transfer(sdk::State& state) {
  state(*estimator_, decoder_, minutes_, base_rates_, held_out_, thresholds_, familiarity_,
        suspicion_);
  if (of_first_release()) return;
  regions_.Transfer(recipe_, state);
}

absl::Status HoursModel::Fit(const Examples& examples, const Job& job) {
  decoder_.Fit(examples.weeks.values);
  minutes_.Fit(examples.businesses);
  base_rates_ = examples.BaseRates();
  ParallelFor(2, [&](size_t i) { i == 0 ? familiarity_.Fit(examples) : held_out_.Fit(examples); });
  if (recipe_.setting("folds").number == 1) {
    suspicion_.Fit(base_rates_);
    return estimator_->Fit(examples, job);
  }
  ASSIGN_OR_RETURN(const Block probabilities,
                   regions_.CrossFit(recipe_, *estimator_, examples, job));
  held_out_.Keep(probabilities);
  suspicion_.Fit(probabilities.values);
  thresholds_.Fit(examples, probabilities, decoder_);
  return absl::OkStatus();
}

absl::StatusOr<Forecasts> HoursModel::Forecast(const MaitreCorpus& corpus,
                                               absl::Span<const MaitreRow> rows) const {
  Forecasts forecasts;
  if (rows.empty()) return forecasts;
  ASSIGN_OR_RETURN(forecasts.probabilities,
                   regions_.Probabilities(*estimator_, corpus, rows, {.parallel = true}));
  for (size_t i = 0; i < rows.size(); ++i)
    forecasts.weeks.push_back(decoder_.Decode(forecasts.probabilities.Row(i)));
  return forecasts;
}

Week HoursModel::Decode(absl::Span<const float> probabilities, const MaitreRow& row,
                        std::optional<float> false_open_budget) const {
  if (!false_open_budget) return decoder_.Decode(probabilities);
  return decoder_.Decode(probabilities, thresholds_.For(*false_open_budget, row.review_count));
}

absl::StatusOr<Answers> HoursModel::Predict(const Snapshot& snapshot,
                                            const v1::HoursOptions& options,
                                            const KnownDays& known) const {
  std::vector<uint32_t> all(snapshot.businesses().size());
  std::iota(all.begin(), all.end(), 0);
  return Answer(snapshot, all, options, known);
}

absl::StatusOr<std::vector<v1::AuditFinding>> HoursModel::Audit(
    const Snapshot& snapshot, const v1::HoursOptions& options) const {
  std::vector<uint32_t> listed;
  for (uint32_t i = 0; i < snapshot.businesses().size(); ++i) {
    const v1::Business& business = snapshot.businesses()[i];
    if (!ListsHours(business) || business.closed_for_good()) continue;
    listed.push_back(i);
  }
  ASSIGN_OR_RETURN(Answers answers, Answer(snapshot, listed, options, {}));
  std::vector<v1::AuditFinding> findings(listed.size());
  for (size_t i = 0; i < listed.size(); ++i) {
    if (answers[i].basis() == Response::OWN_LISTING)
      return NeedsFolds("an audit of the restaurants that it was trained on");
    const v1::Business& business = *findings[i].mutable_business() =
        snapshot.businesses()[listed[i]];
    findings[i].set_suspicion(suspicion_.Of(ListedLabels(business), answers[i].open_probability()));
    *findings[i].mutable_suggested() = std::move(answers[i]);
  }
  return findings;
}

absl::Status HoursModel::Check(const v1::HoursOptions& options) const {
  if (!(0 <= options.min_confidence() && options.min_confidence() <= 1)) {
    return absl::InvalidArgumentError("min_confidence is a share from 0 to 1, such as 0.9");
  }
  if (!options.has_false_open_budget()) return absl::OkStatus();
  if (!(0 < options.false_open_budget() && options.false_open_budget() <= 1)) {
    return absl::InvalidArgumentError(
        "false_open_budget is a share above 0 and at most 1, such as 0.05");
  }
  return cross_fitted() ? absl::OkStatus() : NeedsFolds("a false-open budget");
}

absl::StatusOr<Answers> HoursModel::Answer(const Snapshot& snapshot,
                                           absl::Span<const uint32_t> businesses,
                                           const v1::HoursOptions& options,
                                           const KnownDays& known) const {
  RETURN_IF_ERROR(Check(options));
  const Corpus corpus(snapshot, businesses, {}, recipe_.tokeniser());
  Answers answers(businesses.size());
  std::vector<MaitreRow> fresh;
  for (const MaitreRow& row : corpus.rows()) {
    const v1::Business& business = snapshot.businesses()[businesses[row.restaurant]];
    const std::optional<HeldOut::Match> match =
        held_out_.Lookup(business.business_id(), corpus.view(), row);
    const bool out_of_fold = match && cross_fitted();
    Response& answer = answers[row.restaurant];
    answer.set_business_id(business.business_id());
    answer.set_name(business.name());
    answer.set_inferred(true);
    answer.set_review_count(out_of_fold ? match->review_count : row.review_count);
    answer.set_basis(answer.review_count() > 0 ? Response::REVIEWS : Response::SIMILAR_RESTAURANTS);
    if (out_of_fold) {
      answer.mutable_open_probability()->Add(match->probabilities.begin(),
                                             match->probabilities.end());
      if (match->changed) answer.set_basis(Response::EARLIER_REVIEWS);
    } else {
      fresh.push_back(row);
      if (match) answer.set_basis(Response::OWN_LISTING);
    }
  }
  if (!fresh.empty()) {
    ASSIGN_OR_RETURN(const Block computed, regions_.Probabilities(*estimator_, corpus.view(), fresh,
                                                                  {.parallel = fresh.size() > 1}));
    for (size_t i = 0; i < fresh.size(); ++i) {
      answers[fresh[i].restaurant].mutable_open_probability()->Add(computed.Row(i).begin(),
                                                                   computed.Row(i).end());
    }
  }
  RETURN_IF_ERROR(TryParallelFor(answers.size(), [&](size_t i) {
    return Complete(corpus.view(), corpus.rows()[i], snapshot.ReviewsOf(businesses[i]), options,
                    known, answers[i]);
  }));
  return answers;
}

absl::Status HoursModel::Complete(const MaitreCorpus& corpus, const MaitreRow& row,
                                  absl::Span<const Review> reviews, const v1::HoursOptions& options,
                                  const KnownDays& known, v1::PredictHoursResponse& answer) const {
  if (!familiarity_.KnowsRegion(corpus.restaurants[row.restaurant]) || regions_.Doubts(corpus, row))
    answer.add_unfamiliar(Response::REGION);
  if (!familiarity_.KnowsLanguage(corpus, row)) answer.add_unfamiliar(Response::LANGUAGE);

  const absl::Span<float> probabilities(answer.mutable_open_probability()->mutable_data(),
                                        Week::kHours);
  Week week = Decode(
      probabilities, row,
      options.has_false_open_budget() ? std::optional(options.false_open_budget()) : std::nullopt);
  // A week with no open hour would be read as closed for good, which reviews cannot show.
  const bool sure_of_nothing = week == Week() && !known.any();
  Intervals intervals = known.Impose(week, probabilities);
  for (v1::Interval& interval : intervals) {
    if (!known.has(interval.day())) minutes_.Refine(interval);
  }
  if (answer.unfamiliar().empty() && answer.basis() != Response::OWN_LISTING) {
    answer.set_expected_error(ExpectedError(week, probabilities));
    answer.set_confidence(1 - answer.expected_error());
  }
  answer.set_abstained(sure_of_nothing || answer.confidence() < options.min_confidence());
  if (answer.abstained()) return absl::OkStatus();

  *answer.mutable_intervals() = std::move(intervals);
  if (!options.evidence()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<v1::Quote> quotes,
                   FindEvidence(*estimator_, reviews, week, base_rates_));
  answer.mutable_evidence()->Add(quotes.begin(), quotes.end());
  return absl::OkStatus();
}

}  // namespace maitre
