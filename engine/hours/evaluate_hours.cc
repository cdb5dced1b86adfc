#include "engine/hours/evaluate_hours.h"

#include <cmath>
#include <limits>

#include "engine/evaluation/split.h"
#include "engine/hours/hours_model.h"
#include "engine/records/status.h"

namespace maitre {
namespace {

constexpr uint32_t kHoldOutOneIn = 5;

// Some days of some restaurants.
struct Slice {
  const char* name;
  int first_day = 0;
  int days = Week::kDays;
  uint32_t fewest_reviews = 0;
  uint32_t most_reviews = std::numeric_limits<uint32_t>::max();
};

constexpr Slice kSlices[] = {
    {.name = "all"},
    {.name = "tuesday", .first_day = 1, .days = 1},
    {.name = "reviews<10", .most_reviews = 9},
    {.name = "reviews 10-49", .fewest_reviews = 10, .most_reviews = 49},
    {.name = "reviews 50+", .fewest_reviews = 50},
};

// Counts over the known hours of one restaurant.
struct Tally {
  int hours = 0;
  int wrong = 0;
  int closed = 0;
  int false_open = 0;
  int days = 0;
  int exact_days = 0;
  double loss = 0;

  void AddDay(int day, absl::Span<const float> labels, const Week& week,
              absl::Span<const float> probabilities) {
    const Tally before = *this;
    for (int hour = Week::kHoursPerDay * day; hour < Week::kHoursPerDay * (day + 1); ++hour) {
      if (std::isnan(labels[hour])) continue;
      const bool open = labels[hour] == 1;
      ++hours;
      wrong += week.open(hour) != open;
      closed += !open;
      false_open += !open && week.open(hour);
      loss += LogLoss(probabilities[hour], open);
    }
    if (hours - before.hours < Week::kHoursPerDay) return;
    ++days;
    exact_days += wrong == before.wrong;
  }
};

void Measure(const Examples& test, const Forecasts& forecasts, const Report& report) {
  for (const Slice& slice : kSlices) {
    Ratio error, false_open, exact_day, loss;
    for (size_t i = 0; i < test.size(); ++i) {
      const uint32_t reviews = test.rows[i].review_count;
      if (reviews < slice.fewest_reviews || reviews > slice.most_reviews) continue;
      Tally tally;
      for (int day = slice.first_day; day < slice.first_day + slice.days; ++day) {
        tally.AddDay(day, test.weeks.values.Row(i), forecasts.weeks[i],
                     forecasts.probabilities.Row(i));
      }
      error.Add(tally.wrong, tally.hours);
      false_open.Add(tally.false_open, tally.closed);
      exact_day.Add(tally.exact_days, tally.days);
      loss.Add(tally.loss, tally.hours);
    }
    const Report part = report.Slice(slice.name);
    part.Add("error", error.Result());
    part.Add("false_open", false_open.Result());
    part.Add("exact_day", exact_day.Result());
    part.Add("log_loss", loss.Result());
  }
}

// The baseline that reads no text: each hour as it most often is in training.
Forecasts MajorityWeek(const Examples& training, size_t count) {
  Forecasts forecasts = {Block::Dense(count, Week::kHours), std::vector<Week>(count)};
  for (int hour = 0; hour < Week::kHours; ++hour) {
    float open = 0.5;
    float known = 1;
    for (size_t i = 0; i < training.size(); ++i) {
      open += training.weeks.values.Row(i)[hour] == 1;
      known += !std::isnan(training.weeks.values.Row(i)[hour]);
    }
    for (size_t i = 0; i < count; ++i) {
      forecasts.probabilities.Row(i)[hour] = open / known;
      forecasts.weeks[i].set_open(hour, open > known / 2);
    }
  }
  return forecasts;
}

}  // namespace

absl::Status EvaluateHours(const Experiment& experiment, const Snapshot& snapshot, const Job& job,
                           v1::Evaluation& evaluation) {
  const std::vector<Contender>& contenders = experiment.contenders;
  const bool validation = experiment.validation;
  ASSIGN_OR_RETURN(const std::vector<uint32_t> listed, ListedRestaurants(snapshot));
  std::vector<uint32_t> kept;
  std::vector<uint32_t> held;
  for (uint32_t i = 0; i < listed.size(); ++i) {
    const Part part = PartOf(snapshot.businesses()[listed[i]].business_id(), kHoldOutOneIn);
    if (validation && part == Part::kTest) continue;
    (part == (validation ? Part::kValidation : Part::kTest) ? held : kept).push_back(i);
  }
  if (held.empty() || kept.size() < 2) {
    return absl::FailedPreconditionError(
        "too few restaurants list hours to hold some out; import more");
  }
  evaluation.set_protocol(absl::StrCat("Trained on ", kept.size(), " restaurants and ",
                                       validation ? "validated" : "tested", " on ", held.size(),
                                       " others, chosen by a hash of their ids."));

  job.Begin("tokenising", 0, 0.1);
  const Corpus corpus(snapshot, listed);
  const Examples all = Examples::Of(snapshot, listed, corpus);
  const Examples training = all.Select(kept);
  const Examples test = all.Select(held);
  for (size_t i = 0; i < contenders.size(); ++i) {
    const double share = 0.9 / contenders.size();
    HoursModel model(contenders[i].recipe);
    RETURN_IF_ERROR(
        model.Fit(training, job.Begin("training", 0.1 + i * share, 0.1 + (i + 1) * share)));
    ASSIGN_OR_RETURN(const Forecasts forecasts, model.Forecast(corpus.view(), test.rows));
    Measure(test, forecasts, contenders[i].ReportTo(evaluation));
  }
  Measure(test, MajorityWeek(training, test.size()), {evaluation, "majority week"});
  return absl::OkStatus();
}

}  // namespace maitre
