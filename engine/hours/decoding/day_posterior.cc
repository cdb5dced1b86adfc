#include "engine/hours/decoding/day_posterior.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/hours/decoding/day_features.h"
#include "engine/parallel.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

// The settings of Adam, chosen by the likelihood of Yelp's listings. More steps gain little.
constexpr size_t kBatch = 8;
constexpr size_t kSteps = 300;
constexpr size_t kMaxEpochs = 4;
constexpr float kRate = 0.05;
// The strength of a Gaussian prior around the initial weights, which matters on small data.
constexpr float kPrior = 2;

// Adam, with a rate that falls linearly to zero.
class Descent {
 public:
  Descent(Eigen::Index size, size_t steps)
      : steps_(steps), mean_(Eigen::ArrayXf::Zero(size)), square_(mean_) {}

  Eigen::VectorXf NextChange(const Eigen::ArrayXf& gradient) {
    mean_ += 0.1F * (gradient - mean_);
    square_ += 0.01F * (gradient.square() - square_);
    const float rate = kRate * (steps_ - step_) / steps_;
    ++step_;
    const float unbiasing = std::sqrt(1 - std::pow(0.99F, static_cast<float>(step_)));
    return -rate * unbiasing * mean_ / (square_.sqrt() + 1e-6F);
  }

 private:
  size_t steps_;
  size_t step_ = 0;
  Eigen::ArrayXf mean_;
  Eigen::ArrayXf square_;
};

Eigen::Map<const Eigen::VectorXf> VectorOf(const std::vector<float>& values) {
  return {values.data(), static_cast<Eigen::Index>(values.size())};
}

bool HasBreak(const DayHours& hours) { return hours.shifts().size() > 1; }

// Gives the likely hours of each day that is not known the first break that a known day has.
void CarryBreak(const WeekHours& known, DayChances& chances) {
  constexpr float kNegligible = 1e-3;
  const auto split = std::ranges::find_if(known, [](auto& day) { return day && HasBreak(*day); });
  if (split == known.end()) return;
  const absl::Span<const DayHours::Shift> shifts = (*split)->shifts();
  const size_t count = chances.candidates().size();
  for (int day = 0; day < Week::kDays; ++day) {
    for (size_t i = 0; i < count && !known[day]; ++i) {
      if (chances.Of(day)[i] < kNegligible) continue;
      const size_t with_break =
          chances.Add(chances.candidates()[i].WithBreak(shifts[0].closes, shifts[1].opens));
      const float moved = std::exchange(chances.Of(day)[i], 0);
      chances.Of(day)[with_break] += moved;
    }
  }
}

}  // namespace

void DayPosterior::Fit(const Examples& examples, const Block& held_out) {
  listings_.Fit(examples.businesses);
  blank_ = DayChances(listings_.days());
  ParallelFor(2, [&](size_t i) {
    (i == 0 ? weights_ : weights_with_known_day_) = FitWeights(examples, held_out, i == 1);
  });
}

DayQuestion DayPosterior::WithOneDayKnown(const Examples& examples, const Block& held_out,
                                          uint32_t i) {
  DayQuestion question = {*examples.businesses[i], held_out.Row(i), i};
  const size_t day = sdk::Combine(1, i) % Week::kDays;
  question.known[day] = ListedDays(question.business)[day];
  return question;
}

std::vector<float> DayPosterior::FitWeights(const Examples& examples, const Block& held_out,
                                            bool with_known_day) const {
  std::vector<uint32_t> order(examples.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, sdk::Scramble);
  const size_t steps = std::min(kSteps, kMaxEpochs * order.size() / kBatch);
  const Eigen::VectorXf start = DayFeatures::InitialWeights();
  Eigen::VectorXf weights = start;
  Descent descent(weights.size(), steps);
  for (size_t step = 0; step < steps; ++step) {
    Eigen::VectorXf gradient = kPrior * kBatch / order.size() * (weights - start);
    for (size_t at = step * kBatch; at < (step + 1) * kBatch; ++at) {
      const uint32_t i = order[at % order.size()];
      const DayQuestion question = with_known_day
                                       ? WithOneDayKnown(examples, held_out, i)
                                       : DayQuestion{*examples.businesses[i], held_out.Row(i), i};
      const DayFeatures features(listings_, blank_, question);
      features.AddGradientOfClosed(weights, ListedDays(question.business), gradient);
      if (AnyOpen(question.known) == with_known_day)
        features.AddGradientOfTimes(weights, listings_.listing(i), gradient);
    }
    weights += descent.NextChange(gradient);
  }
  return {weights.begin(), weights.end()};
}

DayChances DayPosterior::Chances(const DayQuestion& question) const {
  DayChances chances = blank_;
  bool any_known = false;
  for (const std::optional<DayHours>& day : question.known) {
    if (day) chances.Add(*day);
    any_known |= day.has_value();
  }
  const DayFeatures features(listings_, chances, question);
  const Eigen::ArrayXf closed =
      features.ChancesOfClosed(VectorOf(any_known ? weights_with_known_day_ : weights_));
  const Eigen::ArrayXXf times = features.ChancesIfOpen(
      VectorOf(AnyOpen(question.known) ? weights_with_known_day_ : weights_));
  for (int day = 0; day < Week::kDays; ++day) {
    if (question.known[day]) {
      const size_t given = chances.Add(*question.known[day]);
      chances.Of(day)[given] = 1;
      continue;
    }
    Eigen::Map<Eigen::ArrayXf> of_day(chances.Of(day).data(), times.rows());
    of_day = (1 - closed[day]) * times.col(day);
    // No open day is left if the only listing that has any is this restaurant's own.
    of_day[0] = of_day.sum() > 0 ? closed[day] : 1;
  }
  // Some sources list no breaks at all, and so teach nothing about them.
  if (any_known && std::ranges::none_of(listings_.days(), HasBreak))
    CarryBreak(question.known, chances);
  return chances;
}

void DayPosterior::Transfer(sdk::State& state) {
  state(listings_, weights_, weights_with_known_day_);
  if (state.loading()) blank_ = DayChances(listings_.days());
}

}  // namespace maitre
