#include "engine/hours/evaluation/evaluate_hours.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/status.h"
#include "engine/evaluation/cities.h"
#include "engine/evaluation/curves.h"
#include "engine/evaluation/tuning.h"
#include "engine/hours/closures/closure_examples.h"
#include "engine/hours/closures/closure_scores.h"
#include "engine/hours/evaluation/hours_split.h"
#include "engine/hours/evaluation/scorecard.h"
#include "engine/hours/hours_model.h"
#include "engine/hours/training_choice.h"
#include "engine/records/business.h"
#include "engine/records/osm_hours.h"

namespace maitre {
namespace {

constexpr uint32_t kTuningFolds = 3;

// A dataset's restaurants that list hours, tokenised once for all contenders.
struct Listed {
  static absl::StatusOr<Listed> In(const Snapshot& snapshot) {
    ASSIGN_OR_RETURN(const std::vector<uint32_t> listed, ListedRestaurants(snapshot));
    auto corpus = std::make_unique<Corpus>(snapshot, listed);
    Examples examples = Examples::Of(snapshot, listed, *corpus);
    return Listed{std::move(corpus), std::move(examples)};
  }

  std::unique_ptr<Corpus> corpus;
  Examples examples;
};

// The review count of each restaurant whose hours a model would be asked to infer.
std::vector<uint32_t> LackingHours(const Snapshot& snapshot, const v1::HoursProtocol& protocol) {
  std::vector<uint32_t> counts;
  for (size_t i = 0; i < snapshot.businesses().size(); ++i) {
    const v1::Business& business = snapshot.businesses()[i];
    if (!business.hours().empty() || business.never_open() || business.closed_for_good() ||
        !IsRestaurant(business))
      continue;
    if (protocol.has_city() && !IsIn(business, protocol.city())) continue;
    counts.push_back(std::ranges::count_if(
        snapshot.ReviewsOf(i), [](const Review& review) { return !review.text.empty(); }));
  }
  return counts;
}

Forecasts SameForAll(absl::Span<const float> probabilities, size_t count) {
  Week week;
  for (int hour = 0; hour < Week::kHours; ++hour) week.set_open(hour, probabilities[hour] > 0.5);
  Forecasts forecasts = {Block::Dense(count, Week::kHours),
                         std::vector(count, InferredWeek::Of(week.ToIntervals())),
                         std::vector<std::optional<Week>>(count)};
  for (size_t i = 0; i < count; ++i)
    std::ranges::copy(probabilities, forecasts.probabilities.Row(i).begin());
  return forecasts;
}

using Forecaster = absl::FunctionRef<absl::StatusOr<Forecasts>(
    size_t fold, const Examples& training, const Examples& test)>;

// Puts together the forecasts of all folds, in the order of split.test.
absl::StatusOr<Forecasts> ForecastFolds(const HoursSplit& split, Forecaster forecast) {
  Forecasts all = SameForAll(std::vector<float>(Week::kHours), split.test.size());
  for (size_t fold = 0; fold < split.folds.size(); ++fold) {
    const auto& [test, training] = split.folds[fold];
    ASSIGN_OR_RETURN(const Forecasts part,
                     forecast(fold, split.pool.Select(training), split.test.Select(test)));
    all.probabilities.Scatter(part.probabilities, test);
    for (size_t i = 0; i < test.size(); ++i) {
      all.weeks[test[i]] = part.weeks[i];
      all.given_tuesday[test[i]] = part.given_tuesday[i];
    }
  }
  return all;
}

Job PartOfJob(const Job& job, absl::string_view stage, size_t i, size_t count) {
  return job.Begin(stage, 1.0 * i / count, (i + 1.0) / count);
}

// Also adds the error on the training restaurants to `training_error`, unless that is null.
absl::StatusOr<Forecasts> FitAndForecast(const Recipe& recipe, const Examples& training,
                                         const Examples& test, const Job& job,
                                         Ratio* training_error = nullptr) {
  ASSIGN_OR_RETURN(const Examples chosen, ChooseTraining(recipe, training));
  HoursModel model(recipe);
  RETURN_IF_ERROR(model.Fit(chosen, job));
  if (training_error != nullptr) {
    ASSIGN_OR_RETURN(const Forecasts seen, model.Forecast(chosen));
    training_error->Add(Scorecard(chosen, seen).Error());
  }
  return model.Forecast(test);
}

// The contender's recipe, with the values that cross-validate best inside `training`.
absl::StatusOr<Recipe> TuneOn(const Contender& contender, const Examples& training, uint32_t folds,
                              const Job& job, const Report& report) {
  if (contender.tuning.empty()) return contender.recipe;
  size_t trials = 1;
  bool chooses_training = false;
  for (const v1::Sweep& sweep : contender.tuning) {
    trials += MostTrials(sweep, contender.recipe);
    chooses_training |=
        sweep.parameter() == kMinReviews.name || sweep.parameter() == kRestaurants.name;
  }
  // A recipe that trains on a sample of the restaurants is tuned on that sample, unless the tuning
  // is about the sample itself.
  ASSIGN_OR_RETURN(const Examples pool, chooses_training
                                            ? absl::StatusOr<Examples>(training)
                                            : ChooseTraining(contender.recipe, training));
  const HoursSplit inner = HoursSplit::Folds(pool, folds, Lot::kTuningFold);
  size_t fits = 0;
  const auto loss_of = [&](const Recipe& recipe) -> absl::StatusOr<Estimate> {
    const auto forecast = [&](size_t, const Examples& rest, const Examples& held) {
      return FitAndForecast(recipe, rest, held, PartOfJob(job, "tuning", fits++, trials * folds));
    };
    ASSIGN_OR_RETURN(const Forecasts forecasts, ForecastFolds(inner, forecast));
    return *Scorecard(inner.test, forecasts).Error().Result();
  };
  return Tune(contender, loss_of, "error", report);
}

// The test restaurants for an export, as yet with no predictions.
v1::ExportEvaluationResponse HeldOutRestaurants(const HoursSplit& split, bool numbers_folds) {
  v1::ExportEvaluationResponse kept;
  for (size_t i = 0; i < split.test.size(); ++i) {
    const v1::Business& business = *split.test.businesses[i];
    v1::HeldOutRestaurant& restaurant = *kept.add_restaurants();
    restaurant.set_business_id(business.business_id());
    restaurant.set_listed_opening_hours(FormatOsmHours(business.hours(), business.unknown_days()));
    restaurant.set_review_count(split.test.rows[i].review_count);
  }
  for (size_t fold = 0; fold < split.folds.size() && numbers_folds; ++fold) {
    for (const uint32_t i : split.folds[fold].held) kept.mutable_restaurants(i)->set_fold(fold + 1);
  }
  return kept;
}

// Runs the contenders of an experiment on one split of the data.
class Runner {
 public:
  // Each contender's predictions are added to `kept`, which has every test restaurant or is null.
  Runner(const v1::HoursProtocol& protocol, const HoursSplit& split, std::vector<uint32_t> lacking,
         v1::Evaluation& evaluation, v1::ExportEvaluationResponse* kept)
      : protocol_(protocol),
        split_(split),
        lacking_(std::move(lacking)),
        evaluation_(evaluation),
        kept_(kept) {}

  absl::Status RunStored(const Contender& contender, const HoursModel& model) {
    ASSIGN_OR_RETURN(const Forecasts forecasts, model.Forecast(split_.test));
    Measure(forecasts, contender.ReportTo(evaluation_));
    return absl::OkStatus();
  }

  absl::Status RunRecipe(const Contender& contender, const Job& job) {
    const Report report = contender.ReportTo(evaluation_);
    v1::Evaluation unreported;
    const Report tuning = contender.on_curve() ? contender.ReportTo(unreported) : report;
    const uint32_t folds = protocol_.tuning_folds() > 0 ? protocol_.tuning_folds() : kTuningFolds;
    const double tuned = contender.tuning.empty() ? 0 : 0.8;
    Ratio training_error;
    const auto forecast = [&](size_t fold, const Examples& training,
                              const Examples& test) -> absl::StatusOr<Forecasts> {
      const Job part = PartOfJob(job, "training", fold, split_.folds.size());
      ASSIGN_OR_RETURN(const Recipe recipe,
                       TuneOn(contender, training, folds, part.Begin("training", 0, tuned),
                              tuning.Fold(protocol_.has_folds() ? fold + 1 : 0)));
      return FitAndForecast(recipe, training, test, part.Begin("training", tuned, 1),
                            protocol_.training_error() ? &training_error : nullptr);
    };
    ASSIGN_OR_RETURN(const Forecasts forecasts, ForecastFolds(split_, forecast));
    if (contender.on_curve()) {
      Scorecard(split_.test, forecasts).ReportBriefly(report);
    } else {
      Measure(forecasts, report);
    }
    // The folds share most of their training restaurants, so a confidence interval would be too
    // narrow.
    if (const std::optional<Estimate> seen = training_error.Result())
      report.Add("training_error", Estimate{seen->value, {}, seen->n / split_.folds.size()});
    return absl::OkStatus();
  }

  void RunBaselines() {
    const auto majority = [](size_t, const Examples& training, const Examples& test) {
      return SameForAll(training.BaseRates(), test.size());
    };
    Measure(*ForecastFolds(split_, majority), {evaluation_, "majority week"});
    for (const auto& [name, open] : {std::pair{"always open", 1.0F}, {"always closed", 0.0F}}) {
      const Forecasts forecasts = SameForAll(std::vector(Week::kHours, open), split_.test.size());
      Scorecard(split_.test, forecasts).ReportBriefly({evaluation_, name});
    }
  }

 private:
  void Keep(const Forecasts& forecasts, const Scorecard& card, const std::string& candidate) {
    for (uint32_t i = 0; i < split_.test.size(); ++i) {
      const InferredWeek& week = forecasts.weeks[i];
      v1::HeldOutRestaurant::Prediction& prediction =
          *kept_->mutable_restaurants(i)->add_predictions();
      prediction.set_candidate(candidate);
      prediction.set_opening_hours(week.intervals.empty() ? "off" : FormatOsmHours(week.intervals));
      if (const std::optional<Estimate> error = card.Error({i}).Result())
        prediction.set_error(error->value);
      const absl::Span<const float> probabilities = forecasts.probabilities.Row(i);
      prediction.mutable_open_probability()->Add(probabilities.begin(), probabilities.end());
      *prediction.mutable_days() = week.EstimatesToProto({}, /*confident=*/true);
    }
  }

  void Measure(const Forecasts& forecasts, const Report& report) {
    const Scorecard card(split_.test, forecasts);
    if (kept_ != nullptr) Keep(forecasts, card, report.candidate);
    card.ReportFully(report, lacking_);
    for (size_t fold = 0; fold < split_.folds.size() && protocol_.has_folds(); ++fold)
      report.Fold(fold + 1).Add("error", card.Error(split_.folds[fold].held).Result());
    if (first_) {
      report.Add("error_over_first", card.Error().Less(Scorecard(split_.test, *first_).Error()));
    } else {
      first_ = forecasts;
    }
    if (!IsVersionName(report.candidate)) return;
    for (const auto& [name, theirs] : versions_)
      card.ReportDifferences(Scorecard(split_.test, theirs), report.Slice(SliceAgainst(name)));
    versions_.emplace_back(report.candidate, forecasts);
  }

  const v1::HoursProtocol& protocol_;
  const HoursSplit& split_;
  std::vector<uint32_t> lacking_;
  v1::Evaluation& evaluation_;
  v1::ExportEvaluationResponse* kept_;
  std::optional<Forecasts> first_;
  std::vector<std::pair<std::string, Forecasts>> versions_;
};

// The mean number of restaurants that a recipe learns from in a fold. None if a fold has too few.
std::optional<double> TrainingSize(const Recipe& recipe, const HoursSplit& split) {
  double sum = 0;
  for (const auto& fold : split.folds) {
    const size_t size = CountTraining(recipe, split.pool.Select(fold.rest));
    if (size < kMinToTrain) return std::nullopt;
    sum += size;
  }
  return std::round(sum / split.folds.size());
}

// Adjusts the curves over `restaurants` and `min_reviews` to the data that there is. A point of a
// learning curve moves to the number of restaurants that it really trains on, and points that then
// coincide are merged. A `min_reviews` that too few restaurants reach is dropped. If that would
// drop the whole curve, it stays, so that training fails and says why.
std::vector<Contender> WithinData(absl::Span<const Contender> contenders, const HoursSplit& split) {
  std::vector<Contender> kept;
  for (Contender contender : contenders) {
    Contender::Point& point = contender.point;
    const auto on_same_curve = [&](const Contender& each) {
      return each.name == contender.name && each.point.slice == point.slice;
    };
    if (point.slice == absl::StrCat("by ", kMinReviews.name)) {
      const auto can_train = [&](const Contender& each) {
        return on_same_curve(each) && TrainingSize(each.recipe, split).has_value();
      };
      if (!can_train(contender) && std::ranges::any_of(contenders, can_train)) continue;
    }
    if (point.slice == absl::StrCat("by ", kRestaurants.name)) {
      if (const std::optional<double> size = TrainingSize(contender.recipe, split)) point.x = size;
      const auto is_same = [&](const Contender& each) {
        return on_same_curve(each) && each.point.x == point.x;
      };
      if (std::ranges::any_of(kept, is_same)) continue;
    }
    kept.push_back(std::move(contender));
  }
  return kept;
}

std::string Describe(const Experiment& experiment, const HoursSplit& split, bool everything) {
  const v1::HoursProtocol& protocol = experiment.protocol.hours();
  const char* const verb = experiment.validation ? "validated" : "tested";
  if (everything) {
    return absl::StrCat("Stored models were ", verb, " as they are, on ", split.test.size(),
                        " restaurants that they were not trained on; the majority week is this "
                        "dataset's own.");
  }
  if (protocol.has_folds()) {
    return absl::StrCat("Cross-validated on ", split.test.size(), " restaurants in ",
                        split.folds.size(), " folds, chosen by a hash of their ids",
                        experiment.validation ? ", with the test part left out." : ".");
  }
  const std::string which = protocol.has_city() ? " in " + CityOf(*split.test.businesses[0])
                            : protocol.has_test_dataset()
                                ? absl::StrCat(" in ", protocol.test_dataset(), ", revision ",
                                               experiment.materials->test_revision)
                                : ", chosen by a hash of their ids";
  return absl::StrCat("Kept ", split.pool.size(), " restaurants for training and ", verb, " on ",
                      split.test.size(), " others", which, ".");
}

}  // namespace

absl::Status EvaluateHours(const Experiment& experiment, Snapshot snapshot, const Job& job,
                           v1::Evaluation& evaluation, v1::ExportEvaluationResponse* kept) {
  const v1::HoursProtocol& protocol = experiment.protocol.hours();
  const std::optional<Snapshot>& test_data = experiment.materials->test_data;
  if (protocol.has_test_dataset() != test_data.has_value())
    return absl::InternalError("the test dataset was not loaded");
  std::map<std::string, std::unique_ptr<const HoursModel>> stored;
  for (const Contender& contender : experiment.contenders) {
    if (contender.artifact == nullptr) continue;
    ASSIGN_OR_RETURN(stored[contender.name],
                     HoursModel::Load(*experiment.registry, *contender.artifact));
  }

  job.Begin("tokenising", 0, 0.05);
  ASSIGN_OR_RETURN(const Listed listed, Listed::In(snapshot));
  std::optional<Listed> other;
  if (test_data) {
    absl::StatusOr<Listed> found = Listed::In(*test_data);
    RETURN_IF_ERROR(At(protocol.test_dataset(), found.status()));
    other = *std::move(found);
  }

  const bool everything = stored.size() == experiment.contenders.size() &&
                          protocol.split_case() == v1::HoursProtocol::SPLIT_NOT_SET;
  ASSIGN_OR_RETURN(HoursSplit split,
                   everything ? HoursSplit::Everything(listed.examples, experiment.validation)
                              : HoursSplit::By(protocol, experiment.validation, listed.examples,
                                               other ? &other->examples : nullptr));
  for (const auto& entry : stored)
    split.Exclude([&](const auto& each) { return entry.second->TrainedOn(each.business_id()); });
  if (split.test.size() == 0) {
    return absl::FailedPreconditionError(
        "no restaurant is left to test on: too few list hours, or all were trained on; import "
        "more");
  }
  RETURN_IF_ERROR(CheckWeeksDiffer(split.pool));
  evaluation.set_protocol(Describe(experiment, split, everything));
  const std::vector<Contender> contenders = WithinData(experiment.contenders, split);

  if (!protocol.keep_predictions()) kept = nullptr;
  if (kept != nullptr) *kept = HeldOutRestaurants(split, protocol.has_folds());
  Runner runner(protocol, split, LackingHours(test_data ? *test_data : snapshot, protocol),
                evaluation, kept);
  const auto closures_in = [](const Snapshot& data, const Listed& its_listed) {
    return ReadClosureExamples(data, SampleForClosures(data.businesses()), its_listed.examples);
  };
  ClosureTest closures(protocol, experiment.validation, closures_in(snapshot, listed),
                       other ? closures_in(*test_data, *other) : std::vector<ClosureExample>());
  if (std::ranges::none_of(contenders, &Recipe::ReadsRawText, &Contender::recipe)) {
    listed.corpus->ForgetText();
    snapshot.DropReviews();
  }
  const Job running = job.Begin("training", 0.05, 1);
  for (size_t i = 0; i < contenders.size(); ++i) {
    const Contender& contender = contenders[i];
    const Job part = PartOfJob(running, "training", i, contenders.size());
    RETURN_IF_ERROR(At(contender.name, stored.contains(contender.name)
                                           ? runner.RunStored(contender, *stored[contender.name])
                                           : runner.RunRecipe(contender, part)));
    if (contender.on_curve()) continue;
    if (!stored.contains(contender.name)) {
      closures.ReportFitted(contender.ReportTo(evaluation));
    } else if (const ClosureModel* model = stored[contender.name]->closures()) {
      closures.ReportStored(*model, everything, contender.ReportTo(evaluation));
    }
  }
  runner.RunBaselines();
  EndCurvesWithData(experiment, evaluation);
  MarkChoicesOnCurves("error", evaluation);
  return absl::OkStatus();
}

}  // namespace maitre
