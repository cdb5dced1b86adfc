#include "engine/hours/hours_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/match.h"
#include "base/status.h"
#include "engine/hours/decoding/day_decoder.h"
#include "engine/hours/evidence/evidence.h"
#include "engine/hours/statements/corpus_statements.h"
#include "engine/parallel.h"

namespace maitre {
namespace {

using Response = v1::PredictHoursResponse;
using Answers = std::vector<Response>;

// The most restaurants on which a model calibrates itself, with no day known and with one. More
// would cost time, and move its figures by under half a point.
constexpr std::array<size_t, 2> kMaxToCalibrate = {4000, 500};

constexpr int kTuesday = 1;

absl::Status NeedsFolds(const char* what) {
  return absl::FailedPreconditionError(
      absl::StrCat(what, " needs a cross-fitted model; train it with the setting folds=4"));
}

Response::Place PlaceOf(const Snapshot& snapshot, size_t position) {
  const v1::Business& business = snapshot.businesses()[position];
  Response::Place place;
  place.set_address(business.address());
  place.set_city(business.city());
  place.set_state(business.state());
  place.set_postal_code(business.postal_code());
  place.set_phone(business.phone());
  if (business.has_latitude()) place.set_latitude(business.latitude());
  if (business.has_longitude()) place.set_longitude(business.longitude());
  for (const Attribute* attribute : snapshot.AttributesOf(position)) {
    if (absl::EqualsIgnoreCase(attribute->name, "country"))
      place.set_country(std::string(attribute->value));
    if (absl::EqualsIgnoreCase(attribute->name, "price"))
      place.set_price(std::string(attribute->value));
  }
  return place;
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
  held_out_.TransferCorrections(state);
  state(closures_);
  state(posterior_, trust_, calibrations_[0], calibrations_[1]);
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
  ASSIGN_OR_RETURN(const CrossFitted crossed,
                   regions_.CrossFit(recipe_, *estimator_, examples, job));
  held_out_.Keep(crossed.held_out, crossed.fitted);
  suspicion_.Fit(crossed.held_out.values);
  posterior_.Fit(examples, crossed.held_out);
  FitTrust(examples, crossed.held_out);
  Calibrate(examples, crossed.held_out);
  return absl::OkStatus();
}

void HoursModel::FitTrust(const Examples& examples, const Block& held_out) {
  std::vector<Stated> stated;
  for (const MaitreRow& row : examples.rows)
    stated.emplace_back(examples.statements->Of(row), row.review_count);
  trust_.Fit(
      stated, [&](uint32_t i) { return ListedDays(*examples.businesses[i]); },
      [&](uint32_t i) {
        return posterior_.Chances({*examples.businesses[i], held_out.Row(i), i});
      });
}

void HoursModel::Calibrate(const Examples& examples, const Block& held_out) {
  for (const bool with_known_day : {false, true}) {
    const size_t count = std::min(examples.size(), kMaxToCalibrate[with_known_day]);
    std::vector<FalseOpenThresholds::Trial> weeks(count);
    std::vector<std::vector<DayCalibration::Trial>> days(count);
    ParallelFor(count, [&](size_t at) {
      const uint32_t i = at * examples.size() / count;
      const WeekHours known =
          with_known_day ? DayPosterior::WithOneDayKnown(examples, held_out, i).known : WeekHours();
      if (AnyOpen(known) != with_known_day) return;
      std::vector<float> probabilities(held_out.Row(i).begin(), held_out.Row(i).end());
      const std::vector<Remark> remarks = examples.statements->Of(examples.rows[i]);
      const DayChances chances = Weigh({*examples.businesses[i], examples.rows[i], remarks, i},
                                       known, absl::MakeSpan(probabilities));
      const DayDecoder decoder(chances, probabilities);
      const SevenDays answer = decoder.At();
      const WeekHours listed = ListedDays(*examples.businesses[i]);
      for (int day = 0; day < Week::kDays; ++day) {
        if (listed[day] && !known[day])
          days[at].push_back(DayCalibration::Trial::Of(chances, day, answer[day], *listed[day]));
      }
      if (with_known_day) return;
      weeks[at] = FalseOpenThresholds::Trial::Of(decoder, examples.weeks.values.Row(i),
                                                 examples.rows[i].review_count);
    });
    std::vector<DayCalibration::Trial> all_days;
    for (const auto& some : days) all_days.insert(all_days.end(), some.begin(), some.end());
    calibrations_[with_known_day].Fit(all_days);
    if (!with_known_day) thresholds_.Fit(weeks);
  }
}

DayChances HoursModel::Weigh(const Subject& subject, const WeekHours& known,
                             absl::Span<float> probabilities) const {
  DayChances chances = posterior_.Chances({subject.business, probabilities, subject.own, known});
  if (AnyOpen(known)) {
    chances.WriteProbabilities(probabilities);
  } else if (std::ranges::count(known, std::optional<DayHours>()) < Week::kDays) {
    chances.UpdateProbabilities(posterior_.Chances({subject.business, probabilities, subject.own}),
                                probabilities);
  }
  Stated stated(subject.remarks, subject.row.review_count);
  std::erase_if(stated.claims, [&](const Claim& claim) { return known[claim.day].has_value(); });
  if (stated.claims.empty()) return chances;
  const DayChances unstated = chances;
  trust_.Reweigh(stated, chances);
  chances.UpdateProbabilities(unstated, probabilities);
  return chances;
}

InferredWeek HoursModel::Infer(const Subject& subject, const KnownDays& known,
                               std::optional<float> false_open_budget,
                               absl::Span<float> probabilities) const {
  const float threshold =
      false_open_budget ? thresholds_.For(*false_open_budget, subject.row.review_count) : 0.5F;
  if (!has_posterior()) {
    Week week = decoder_.Decode(probabilities, threshold);
    Intervals intervals = known.Impose(week, probabilities);
    for (v1::Interval& interval : intervals) {
      if (!known.has(interval.day())) minutes_.Refine(interval);
    }
    return InferredWeek::Of(std::move(intervals));
  }
  const WeekHours given = known.days();
  const DayChances chances = Weigh(subject, given, probabilities);
  const DayDecoder decoder(chances, probabilities);
  const SevenDays likeliest = decoder.At();
  const SevenDays days = false_open_budget ? decoder.At(threshold) : likeliest;
  InferredWeek inferred = InferredWeek::Of(days, known, probabilities);
  inferred.estimates.emplace();
  for (int day = 0; day < Week::kDays; ++day) {
    (*inferred.estimates)[day] =
        calibrations_[AnyOpen(given)].Estimate(chances, day, inferred.days[day]);
    inferred.emptied[day] = !given[day] && days[day].closed() && !likeliest[day].closed();
  }
  return inferred;
}

absl::StatusOr<Forecasts> HoursModel::Forecast(const Examples& examples) const {
  Forecasts forecasts;
  if (examples.size() == 0) return forecasts;
  ASSIGN_OR_RETURN(
      forecasts.probabilities,
      regions_.Probabilities(*estimator_, *examples.corpus, examples.rows, {.parallel = true}));
  forecasts.weeks.resize(examples.size());
  forecasts.given_tuesday.resize(examples.size());
  ParallelFor(examples.size(), [&](size_t i) {
    const std::vector<Remark> remarks = examples.statements->Of(examples.rows[i]);
    const Subject subject = {*examples.businesses[i], examples.rows[i], remarks};
    const absl::Span<float> probabilities = forecasts.probabilities.Row(i);
    const std::optional<DayHours> tuesday = ListedDays(subject.business)[kTuesday];
    if (tuesday && !tuesday->closed()) {
      std::vector<float> copy(probabilities.begin(), probabilities.end());
      forecasts.given_tuesday[i] =
          Infer(subject, KnownDays::Of(kTuesday, *tuesday), {}, absl::MakeSpan(copy)).week;
    }
    forecasts.weeks[i] = Infer(subject, {}, {}, probabilities);
  });
  return forecasts;
}

absl::StatusOr<Answers> HoursModel::Predict(const Snapshot& snapshot,
                                            const v1::HoursOptions& options,
                                            const KnownDays& known) const {
  std::vector<uint32_t> all(snapshot.businesses().size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::vector<Remark>> remarks;
  const auto known_of = [&](const v1::Business& business) {
    return completes_weeks() ? known.WithPartlyListed(business) : known;
  };
  return Answer(snapshot, all, options, known_of, remarks);
}

absl::StatusOr<std::vector<v1::AuditFinding>> HoursModel::Audit(
    const Snapshot& snapshot, const v1::HoursOptions& options) const {
  std::vector<uint32_t> listed;
  for (uint32_t i = 0; i < snapshot.businesses().size(); ++i) {
    const v1::Business& business = snapshot.businesses()[i];
    if (!ListsHours(business) || business.closed_for_good()) continue;
    listed.push_back(i);
  }
  std::vector<std::vector<Remark>> remarks;
  const auto nothing_known = [](const v1::Business&) { return KnownDays(); };
  ASSIGN_OR_RETURN(Answers answers, Answer(snapshot, listed, options, nothing_known, remarks));
  std::vector<v1::AuditFinding> findings(listed.size());
  for (size_t i = 0; i < listed.size(); ++i) {
    if (answers[i].basis() == Response::OWN_LISTING)
      return NeedsFolds("an audit of the restaurants that it was trained on");
    const v1::Business& business = *findings[i].mutable_business() =
        snapshot.businesses()[listed[i]];
    const WeekHours days = ListedDays(business);
    const Stated stated(remarks[i], answers[i].review_count());
    const float suspicion = suspicion_.Of(ListedLabels(business), answers[i].open_probability()) +
                            (has_posterior() ? trust_.Surprise(stated, days) : 0);
    findings[i].set_suspicion(RaiseSuspicion(suspicion, answers[i].closed_for_good_probability()));
    if (options.evidence()) {
      Evidence evidence =
          FindEvidence(remarks[i], snapshot.ReviewsOf(listed[i]), days, base_rates_);
      *findings[i].mutable_evidence_for_listing() = std::move(evidence.supporting);
      *findings[i].mutable_evidence_against_listing() = std::move(evidence.contradicting);
    }
    *findings[i].mutable_suggested() = std::move(answers[i]);
  }
  return findings;
}

absl::Status HoursModel::Check(const v1::HoursOptions& options) const {
  if (!(0 <= options.min_confidence() && options.min_confidence() <= 1)) {
    return absl::InvalidArgumentError("min_confidence is a share from 0 to 1, such as 0.9");
  }
  if (!(0 <= options.min_day_probability() && options.min_day_probability() <= 1)) {
    return absl::InvalidArgumentError("min_day_probability is a chance from 0 to 1, such as 0.7");
  }
  if (options.min_day_probability() > 0 && !has_posterior()) {
    if (!cross_fitted()) return NeedsFolds("min_day_probability");
    return absl::FailedPreconditionError(
        "min_day_probability needs a model that is newer than release 0.1.0; train it again");
  }
  if (!options.has_false_open_budget()) return absl::OkStatus();
  if (!(0 < options.false_open_budget() && options.false_open_budget() <= 1)) {
    return absl::InvalidArgumentError(
        "false_open_budget is a share above 0 and at most 1, such as 0.05");
  }
  return cross_fitted() ? absl::OkStatus() : NeedsFolds("a false-open budget");
}

absl::StatusOr<Answers> HoursModel::Answer(
    const Snapshot& snapshot, absl::Span<const uint32_t> businesses,
    const v1::HoursOptions& options, absl::FunctionRef<KnownDays(const v1::Business&)> known_of,
    std::vector<std::vector<Remark>>& remarks) const {
  RETURN_IF_ERROR(Check(options));
  const Corpus corpus(snapshot, businesses, {}, recipe_.tokeniser());
  const CorpusStatements statements(snapshot, businesses, corpus, /*visits=*/options.evidence());
  remarks.resize(businesses.size());
  Answers answers(businesses.size());
  std::vector<std::optional<HeldOut::Match>> matches(businesses.size());
  std::vector<MaitreRow> fresh;
  for (const MaitreRow& row : corpus.rows()) {
    const v1::Business& business = snapshot.businesses()[businesses[row.restaurant]];
    const std::optional<HeldOut::Match>& match = matches[row.restaurant] =
        held_out_.Lookup(business.business_id(), corpus.view(), row);
    const bool as_in_training = match && cross_fitted() && (!match->changed || of_first_release());
    Response& answer = answers[row.restaurant];
    answer.set_business_id(business.business_id());
    answer.set_name(business.name());
    answer.set_inferred(true);
    answer.set_closed_for_good(business.closed_for_good());
    answer.set_never_open(business.never_open());
    if (options.place()) *answer.mutable_place() = PlaceOf(snapshot, businesses[row.restaurant]);
    answer.set_review_count(as_in_training ? match->review_count : row.review_count);
    answer.set_basis(answer.review_count() > 0 ? Response::REVIEWS : Response::SIMILAR_RESTAURANTS);
    if (as_in_training) {
      answer.mutable_open_probability()->Add(match->probabilities.begin(),
                                             match->probabilities.end());
      if (match->changed) answer.set_basis(Response::EARLIER_REVIEWS);
    } else {
      fresh.push_back(row);
      if (match && !cross_fitted()) answer.set_basis(Response::OWN_LISTING);
    }
  }
  if (!fresh.empty()) {
    ASSIGN_OR_RETURN(Block computed, regions_.Probabilities(*estimator_, corpus.view(), fresh,
                                                            {.parallel = fresh.size() > 1}));
    for (size_t i = 0; i < fresh.size(); ++i) {
      const std::optional<HeldOut::Match>& match = matches[fresh[i].restaurant];
      if (match && cross_fitted()) match->Correct(computed.Row(i));
      answers[fresh[i].restaurant].mutable_open_probability()->Add(computed.Row(i).begin(),
                                                                   computed.Row(i).end());
    }
  }
  const ClosureReader closure_reader(corpus.view());
  RETURN_IF_ERROR(TryParallelFor(answers.size(), [&](size_t i) {
    remarks[i] = statements.Of(corpus.rows()[i]);
    Subject subject = {snapshot.businesses()[businesses[i]], corpus.rows()[i], remarks[i]};
    if (matches[i]) subject.own = matches[i]->example;
    const absl::Span<const Review> reviews = snapshot.ReviewsOf(businesses[i]);
    if (!of_first_release()) {
      const std::optional<float> chance = closures_.Probability(
          subject.business.business_id(), closure_reader.Read(subject.row, reviews, remarks[i]));
      if (chance) answers[i].set_closed_for_good_probability(*chance);
    }
    return Complete(corpus.view(), subject, reviews, options, known_of(subject.business),
                    answers[i]);
  }));
  return answers;
}

absl::Status HoursModel::Complete(const MaitreCorpus& corpus, const Subject& subject,
                                  absl::Span<const Review> reviews, const v1::HoursOptions& options,
                                  const KnownDays& known, v1::PredictHoursResponse& answer) const {
  const MaitreRow& row = subject.row;
  if (!familiarity_.KnowsRegion(corpus.restaurants[row.restaurant]) || regions_.Doubts(corpus, row))
    answer.add_unfamiliar(Response::REGION);
  if (!familiarity_.KnowsLanguage(corpus, row)) answer.add_unfamiliar(Response::LANGUAGE);

  const absl::Span<float> probabilities(answer.mutable_open_probability()->mutable_data(),
                                        Week::kHours);
  InferredWeek inferred = Infer(
      subject, known,
      options.has_false_open_budget() ? std::optional(options.false_open_budget()) : std::nullopt,
      probabilities);
  const Week& week = inferred.week;
  const bool confident = answer.unfamiliar().empty() && answer.basis() != Response::OWN_LISTING &&
                         !HasLikelyClosed(answer) && !answer.never_open();
  if (confident) {
    answer.set_expected_error(ExpectedError(week, probabilities));
    answer.set_confidence(1 - answer.expected_error());
  }
  // A week with no open day would be read as closed for good.
  const bool sure_of_nothing = inferred.intervals.empty() && !known.any();
  *answer.mutable_intervals() = std::move(inferred.intervals);
  *answer.mutable_days() = inferred.EstimatesToProto(known, confident);
  const int withheld = WithholdDays(options.min_day_probability(), answer);
  answer.set_abstained(sure_of_nothing || withheld == Week::kDays ||
                       answer.confidence() < options.min_confidence());
  if (answer.abstained()) {
    answer.clear_intervals();
    for (v1::DayEstimate& day : *answer.mutable_days()) day.set_withheld(true);
  }

  if (!options.evidence()) return absl::OkStatus();
  WeekHours shown;
  if (!answer.abstained()) std::ranges::copy(inferred.days, shown.begin());
  for (const v1::DayEstimate& day : answer.days()) {
    if (day.withheld()) shown[day.day() - v1::MONDAY].reset();
  }
  Evidence evidence = FindEvidence(subject.remarks, reviews, shown, base_rates_);
  *answer.mutable_evidence() = std::move(evidence.supporting);
  *answer.mutable_evidence_against() = std::move(evidence.contradicting);
  return absl::OkStatus();
}

}  // namespace maitre
