#include "engine/hours/hours_model.h"

#include <cmath>
#include <numeric>

#include "engine/pipeline/artifact.h"
#include "engine/records/status.h"

namespace maitre {

absl::StatusOr<std::unique_ptr<const HoursModel>> HoursModel::Load(const Registry& registry,
                                                                   absl::string_view artifact) {
  std::unique_ptr<HoursModel> model;
  RETURN_IF_ERROR(ReadArtifact(artifact, v1::HOURS, registry, HoursRecipes(),
                               [&](const Recipe& recipe, sdk::State& state) {
                                 model = std::make_unique<HoursModel>(recipe);
                                 state(*model);
                               }));
  return model;
}

absl::Status HoursModel::Fit(const Examples& examples, const Job& job) {
  decoder_.Fit(examples.weeks.values);
  return estimator_->Fit(examples, job);
}

absl::StatusOr<Forecasts> HoursModel::Forecast(const MaitreCorpus& corpus,
                                               absl::Span<const MaitreRow> rows) const {
  Forecasts forecasts;
  if (rows.empty()) return forecasts;
  ASSIGN_OR_RETURN(forecasts.probabilities,
                   estimator_->Probabilities(corpus, rows, {.parallel = rows.size() > 1}));
  for (size_t i = 0; i < rows.size(); ++i)
    forecasts.weeks.push_back(decoder_.Decode(forecasts.probabilities.Row(i)));
  return forecasts;
}

absl::StatusOr<std::vector<v1::PredictHoursResponse>> HoursModel::Predict(
    const Snapshot& snapshot) const {
  std::vector<uint32_t> all(snapshot.businesses().size());
  std::iota(all.begin(), all.end(), 0);
  const Corpus corpus(snapshot, all);
  ASSIGN_OR_RETURN(const Forecasts forecasts, Forecast(corpus.view(), corpus.rows()));

  std::vector<v1::PredictHoursResponse> answers(all.size());
  for (const uint32_t i : all) {
    const absl::Span<const float> probabilities = forecasts.probabilities.Row(i);
    float wrong = 0;
    for (int hour = 0; hour < Week::kHours; ++hour)
      wrong += std::abs(forecasts.weeks[i].open(hour) - probabilities[hour]);
    v1::PredictHoursResponse& answer = answers[i];
    answer.set_business_id(snapshot.businesses()[i].business_id());
    answer.set_name(snapshot.businesses()[i].name());
    answer.mutable_open_probability()->Add(probabilities.begin(), probabilities.end());
    *answer.mutable_intervals() = forecasts.weeks[i].ToIntervals();
    answer.set_expected_error(wrong / Week::kHours);
    answer.set_review_count(corpus.rows()[i].review_count);
    answer.set_basis(answer.review_count() > 0 ? v1::PredictHoursResponse::REVIEWS
                                               : v1::PredictHoursResponse::SIMILAR_RESTAURANTS);
  }
  return answers;
}

}  // namespace maitre
