#include "engine/hours/decoding/day_features.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/hours/decoding/decoder.h"

namespace maitre {
namespace {

// The features of opening, or of closing, in one slot of one day. A "step" is how much likelier the
// restaurant is to be open just inside that time than just outside it. A "lift" is how much more
// often a group has the time than all restaurants do. Most are logarithms.
enum SlotFeature {
  kStep,
  kOpenInside,
  kClosedOutside,
  kOffTheHour,
  kOffTheHourStep,
  kOffTheHourStepBefore,  // 11:30 is likelier where 12:00 has a high step, and less so with 10:00.
  kOffTheHourStepAfter,
  kOffTheHourIfDayOff,  // These three tell what kind of place it is.
  kOffTheHourIfLunch,
  kOffTheHourIfLate,
  kShareOfItsHour,  // How many of the listings with a time in this hour have it in this slot.
  kChainLift,
  kChainLiftInHour,
  kBlockLift,
  kCityLift,
  kCityLiftInHour,
  kCategoryLiftInHour,
  // These compare the slot with that of the known day which is most often like this day.
  kShareOfShift,
  kNoShift,
  kWholeHoursShift,
  kSizeOfShift,
  kNoShiftThoughDaysDiffer,
  kShiftAsDaysDiffer,
  kStepOnKnownDay,
  kSlotFeatures,
  kSlotFeaturesWithNoKnownDay = kShareOfShift,
};

// The features of one candidate on one day.
enum CandidateFeature {
  kLikelihood,  // Of its open and closed hours, under the probabilities.
  kListings,    // How many restaurants list it on any day.
  kShareOnThisDay,
  kLength,
  kAllHours,
  kBothOffTheHour,
  kShareOfChain,
  kShareOfChainInState,
  kShareOfName,
  kShareOfBlock,
  kSameAsKnownDay,
  kCandidateFeatures,
};

// The features of a day's being closed. A "surprise" is what was given less what was expected.
enum ClosedFeature {
  kOdds,
  kConstant,
  kSurpriseOnAdjacentDays,
  kSurpriseOnOtherDays,
  kWeekendAfterEarlySurprise,  // A place that serves only weekday lunches closes at the weekend.
  kWeekendAfterLateSurprise,
  kClosedFeatures,
};

// Where each part starts in a vector of weights. Those of the slots come first.
constexpr int kCandidateWeights = 2 * kSlotFeatures;
constexpr int kClosedWeights = kCandidateWeights + kCandidateFeatures;

// The numbers below were chosen by the likelihood of Yelp's listings, which is flat around them.
constexpr float kFloor = 0.003;  // Added to a probability before its logarithm is taken.
// A group's shares are shrunk as if it had this many more restaurants, with the usual times.
constexpr float kChainPrior = 1;
constexpr float kBlockPrior = 15;
constexpr float kCityPrior = 50;
constexpr float kCityPriorInHour = 10;
constexpr float kCategoryPriorInHour = 10;

// Features are scaled to vary by about 1, so that one learning rate suits them all.
constexpr float kLikelihoodScale = 0.2;
constexpr float kHoursScale = 0.1;

// Scores further below the best than this count as this, which keeps chances clear of underflow.
constexpr float kScoreRange = 30;

constexpr int kHours = Week::kHoursPerDay;
constexpr int kSaturday = 5;
// Hours of the working day.
constexpr int kNoon = 7;
constexpr int kElevenAtNight = 18;

using BySlot = Eigen::Array<float, kSlots, 1>;

// The hour of the working day in which a slot lies, plus `later` hours, round the clock.
int HourOfSlot(int slot, int later = 0) {
  return (slot / 2 + later - WorkingHour(0, 0) + 2 * kHours) % kHours;
}

BySlot SlotsOf(const TrainingListings::SlotCounts& counts, DayEnd end) {
  return BySlot::Map(counts[end].data());
}

// For each slot, the count of both slots of its hour.
BySlot InHour(const BySlot& counts) {
  BySlot sums;
  for (int slot = 0; slot < kSlots; ++slot) sums[slot] = counts[slot] + counts[slot ^ 1];
  return sums;
}

// The log of a group's shrunken share over the usual share. `totals` is what the counts are shares
// of.
BySlot Lift(const BySlot& counts, const BySlot& totals, const BySlot& usual, float prior) {
  return ((counts / usual + prior) / (totals + prior)).log();
}

// Roughly the chance that a shift starts on this calendar day. The hours before 05:00 usually end
// the day before, so they count only as far as the probability rises in them, as it does for a
// bakery.
float ChanceOfAShift(absl::Span<const float> probabilities, int day) {
  float most = 0;
  for (int hour = 0; hour < Week::kHoursPerDay; ++hour) {
    const int at = Week::kHoursPerDay * day + hour;
    const float before = probabilities[(at + Week::kHours - 1) % Week::kHours];
    most = std::max(most, probabilities[at] - (hour < WorkingHour(0, 0) ? before : 0));
  }
  return most;
}

}  // namespace

Eigen::VectorXf DayFeatures::InitialWeights() {
  Eigen::VectorXf weights = Eigen::VectorXf::Zero(kClosedWeights + kClosedFeatures);
  for (const int first : {0, int{kSlotFeatures}}) {
    for (const int feature : {kStep, kOpenInside, kClosedOutside, kShareOfItsHour, kChainLiftInHour,
                              kCategoryLiftInHour, kShareOfShift, kWholeHoursShift}) {
      weights[first + feature] = 0.4;
    }
    weights[first + kOffTheHour] = weights[first + kSizeOfShift] = -0.5;
  }
  for (const int feature : {kLikelihood, kListings, kShareOnThisDay})
    weights[kCandidateWeights + feature] = 0.3;
  for (const int feature : {kBothOffTheHour, kShareOfChain, kShareOfChainInState, kShareOfName,
                            kShareOfBlock, kSameAsKnownDay})
    weights[kCandidateWeights + feature] = 1;
  weights[kCandidateWeights + kAllHours] = 3;
  weights[kClosedWeights + kOdds] = 1;
  return weights;
}

DayFeatures::DayFeatures(const TrainingListings& listings, const DayChances& chances,
                         const DayQuestion& question)
    : question_(question), candidate_count_(chances.candidates().size()) {
  for (int day = 0; day < Week::kDays; ++day)
    if_open_.col(day) = Eigen::ArrayXf::Map(WorkingDay(question.probabilities, day).data(), kHours);
  for (int day = 0; day < Week::kDays; ++day)
    open_[day] = std::max(kFloor, ChanceOfAShift(question.probabilities, day));
  if_open_ = (if_open_.rowwise() / open_).min(1);

  const bool any_open = AnyOpen(question.known);
  candidate_features_.resize(Week::kDays * candidate_count_,
                             any_open ? kCandidateFeatures : kSameAsKnownDay);
  for (const DayEnd end : {kOpening, kClosing}) {
    slots_[end].reserve(candidate_count_);
    for (const DayHours& hours : chances.candidates())
      slots_[end].push_back(SlotOf(hours.time(end)));
    slot_features_[end].resize(Week::kDays * kSlots,
                               any_open ? kSlotFeatures : kSlotFeaturesWithNoKnownDay);
    AddProbabilities(end);
  }
  AddPatterns(chances);
  AddCounts(listings);
  AddGroups(listings);
  if (any_open) AddKnownTimes(listings, chances);
  AddClosed();
}

Eigen::Map<Eigen::Array<float, kSlots, Week::kDays>> DayFeatures::OfSlots(DayEnd end, int feature) {
  return Eigen::Array<float, kSlots, Week::kDays>::Map(slot_features_[end].col(feature).data());
}

Eigen::Map<Eigen::ArrayXXf> DayFeatures::OfCandidates(int feature) {
  return {candidate_features_.col(feature).data(), candidate_count_, Week::kDays};
}

void DayFeatures::AddProbabilities(DayEnd end) {
  ByHour before;
  before << if_open_.bottomRows<1>(), if_open_.topRows<kHours - 1>();
  const ByHour& inside = end == kOpening ? if_open_ : before;
  const ByHour& outside = end == kOpening ? before : if_open_;
  const ByHour step = ((inside - outside).max(0) + kFloor).log();
  const ByHour open_inside = (inside + kFloor).log();
  const ByHour closed_outside = (1 - outside + kFloor).log();
  const float day_off = 2 * (1 - open_.minCoeff());
  const float lunch = 2 * if_open_.row(kNoon).mean() - 1;
  const float late = 2 * if_open_.row(kElevenAtNight).maxCoeff();
  for (int slot = 0; slot < kSlots; ++slot) {
    const int hour = HourOfSlot(slot);
    const float off = slot % 2;
    OfSlots(end, kStep).row(slot) = step.row(hour);
    OfSlots(end, kOpenInside).row(slot) = open_inside.row(hour);
    OfSlots(end, kClosedOutside).row(slot) = closed_outside.row(hour);
    OfSlots(end, kOffTheHour).row(slot) = off;
    OfSlots(end, kOffTheHourStep).row(slot) = off * step.row(hour);
    OfSlots(end, kOffTheHourStepBefore).row(slot) = off * step.row(HourOfSlot(slot, -1));
    OfSlots(end, kOffTheHourStepAfter).row(slot) = off * step.row(HourOfSlot(slot, 1));
    OfSlots(end, kOffTheHourIfDayOff).row(slot) = off * day_off;
    OfSlots(end, kOffTheHourIfLunch).row(slot) = off * lunch;
    OfSlots(end, kOffTheHourIfLate).row(slot) = off * late;
  }
}

void DayFeatures::AddPatterns(const DayChances& chances) {
  const absl::Span<const uint32_t> patterns = chances.patterns();
  const ByHour odds = kLikelihoodScale * ((if_open_ + kFloor) / (1 - if_open_ + kFloor)).log();
  Eigen::Map<Eigen::ArrayXXf> likelihood = OfCandidates(kLikelihood);
  for (int day = 0; day < Week::kDays; ++day) {
    const PatternSums sums({odds.col(day).data(), kHours});
    for (size_t i = 0; i < patterns.size(); ++i) likelihood(i, day) = sums(patterns[i]);
  }
  Eigen::ArrayXf lengths(candidate_count_);
  for (size_t i = 0; i < patterns.size(); ++i) lengths[i] = std::popcount(patterns[i]);
  const Eigen::ArrayXf all_hours = (lengths == kHours).cast<float>();
  lengths *= kHoursScale;
  OfCandidates(kLength).colwise() = lengths;
  OfCandidates(kAllHours).colwise() = all_hours;
  Eigen::ArrayXf both_off(candidate_count_);
  for (Eigen::Index i = 0; i < candidate_count_; ++i)
    both_off[i] = slots_[kOpening][i] & slots_[kClosing][i] & 1;
  OfCandidates(kBothOffTheHour).colwise() = both_off;
}

void DayFeatures::AddCounts(const TrainingListings& listings) {
  const Eigen::Index listed = listings.days().size();
  Eigen::Map<Eigen::ArrayXXf> counts = OfCandidates(kShareOnThisDay);
  counts.topRows(listed) =
      Eigen::ArrayXXf::Map(listings.DayCounts(question_.own).data(), listed, Week::kDays);
  counts.bottomRows(candidate_count_ - listed) = 0;
  const Eigen::ArrayXf mean = counts.rowwise().sum() / Week::kDays;
  possible_ = (mean > 0).cast<float>();
  possible_[0] = 0;
  // The constants stand for a fifth of a listed day, and for two listings that have it on all days.
  const Eigen::ArrayXf log_mean = (mean + 0.03F).log();
  OfCandidates(kListings).colwise() = log_mean;
  for (auto day : counts.colwise()) day = ((day + 2) / (mean + 2)).log();
}

void DayFeatures::AddGroups(const TrainingListings& listings) {
  using Relatives = std::vector<TrainingListings::Relative>;
  const auto relatives = [&](TrainingListings::Relation relation) {
    return listings.RelativesOf(question_.business, relation, question_.own);
  };
  const auto set_shares = [&](int feature, const Relatives& group) {
    OfCandidates(feature) = 0;
    for (const TrainingListings::Relative& relative : group) {
      for (int day = 0; day < Week::kDays; ++day) {
        const uint16_t candidate = (*relative.listing)[day];
        if (candidate != TrainingListings::kNoDay)
          OfCandidates(feature)(candidate, day) += 1.0F / (1 + group.size());
      }
    }
  };
  const auto count = [&](const Relatives& group) {
    TrainingListings::SlotCounts counts = {};
    for (const TrainingListings::Relative& relative : group)
      listings.Count(*relative.listing, 1, counts);
    return counts;
  };
  Relatives chain = relatives(TrainingListings::kChain);
  const Relatives block = relatives(TrainingListings::kBlock);
  const TrainingListings::SlotCounts of_chain = count(chain);
  const TrainingListings::SlotCounts of_block = count(block);
  set_shares(kShareOfChain, chain);
  std::erase_if(chain, [](const auto& relative) { return !relative.same_state; });
  set_shares(kShareOfChainInState, chain);
  set_shares(kShareOfName, relatives(TrainingListings::kName));
  set_shares(kShareOfBlock, block);

  const auto everywhere = listings.Everywhere(question_.own);
  const auto in_city = listings.InCityOf(question_.business, question_.own);
  const auto in_categories = listings.InCategoriesOf(question_.business, question_.own);
  for (const DayEnd end : {kOpening, kClosing}) {
    const BySlot all = SlotsOf(everywhere, end) + 0.05F;
    const BySlot usual = all / all.sum();
    const BySlot usual_in_hour = all / InHour(all);
    const auto lift = [&](const TrainingListings::SlotCounts& group, float prior) {
      const BySlot counts = SlotsOf(group, end);
      return Lift(counts, BySlot::Constant(counts.sum()), usual, prior);
    };
    const auto lift_in_hour = [&](const TrainingListings::SlotCounts& group, float prior) {
      return Lift(SlotsOf(group, end), InHour(SlotsOf(group, end)), usual_in_hour, prior);
    };
    const auto set = [&](int feature, const BySlot& values) {
      OfSlots(end, feature).colwise() = values;
    };
    set(kShareOfItsHour, usual_in_hour.log());
    set(kChainLift, lift(of_chain, kChainPrior));
    set(kChainLiftInHour, lift_in_hour(of_chain, kChainPrior));
    set(kBlockLift, lift(of_block, kBlockPrior));
    set(kCityLift, lift(in_city, kCityPrior));
    set(kCityLiftInHour, lift_in_hour(in_city, kCityPriorInHour));
    BySlot sum = BySlot::Zero();
    for (const auto& category : in_categories) sum += lift_in_hour(category, kCategoryPriorInHour);
    set(kCategoryLiftInHour, sum / std::sqrt(std::max<float>(1, in_categories.size())));
  }
}

void DayFeatures::AddKnownTimes(const TrainingListings& listings, const DayChances& chances) {
  const absl::Span<const DayHours> candidates = chances.candidates();
  OfCandidates(kSameAsKnownDay) = 0;
  for (int day = 0; day < Week::kDays; ++day) {
    const auto likeness = [&](int other) -> float {
      if (!question_.known[other] || question_.known[other]->closed()) return -INFINITY;
      return listings.LogShareOfShifts(kOpening, other, day)[0] +
             listings.LogShareOfShifts(kClosing, other, day)[0];
    };
    const int like = std::ranges::max({0, 1, 2, 3, 4, 5, 6}, {}, likeness);
    const DayHours& known = *question_.known[like];
    const size_t same = std::ranges::find(candidates, known) - candidates.begin();
    // In training, known hours that are too rare to be a candidate are not added.
    if (same < candidates.size()) {
      OfCandidates(kSameAsKnownDay)(same, day) = 1;
      possible_[same] = 1;
    }
    for (const DayEnd end : {kOpening, kClosing}) {
      // Openings are told by the first half of the working day, and closings by the second.
      const Eigen::Array<float, kHours / 2, 1> difference =
          (if_open_.col(day) - if_open_.col(like)).segment<kHours / 2>(end * kHours / 2);
      const std::array<float, kSlots>& shares = listings.LogShareOfShifts(end, like, day);
      BySlot shifts;  // In slots, the shorter way round the clock.
      for (int slot = 0; slot < kSlots; ++slot) {
        const int later = (slot - SlotOf(known.time(end)) + kSlots) % kSlots;
        shifts[slot] = later < kSlots / 2 ? later : later - kSlots;
        OfSlots(end, kShareOfShift)(slot, day) = shares[later];
        OfSlots(end, kWholeHoursShift)(slot, day) = later % 2 == 0;
      }
      const BySlot none = (shifts == 0).cast<float>();
      OfSlots(end, kNoShift).col(day) = none;
      OfSlots(end, kSizeOfShift).col(day) = (1 + shifts.abs() / 2).log();
      OfSlots(end, kNoShiftThoughDaysDiffer).col(day) = none * difference.abs().sum();
      OfSlots(end, kShiftAsDaysDiffer).col(day) = shifts.sign() * difference.sum();
      OfSlots(end, kStepOnKnownDay).col(day) = OfSlots(end, kStep).col(like);
    }
  }
}

void DayFeatures::AddClosed() {
  constexpr int kEarlyHours = 9;  // Up to 14:00.
  closed_features_.setZero(Week::kDays, kClosedFeatures);
  closed_features_.col(kOdds) = ((1 - open_ + kFloor) / (open_ + kFloor)).log().transpose();
  closed_features_.col(kConstant).setOnes();
  float early = 0;
  float late = 0;
  int open_weekdays = 0;
  for (int given = 0; given < Week::kDays; ++given) {
    const std::optional<DayHours>& known = question_.known[given];
    if (!known) continue;
    for (int later = 1; later < Week::kDays; ++later) {
      const bool adjacent = later == 1 || later == Week::kDays - 1;
      closed_features_((given + later) % Week::kDays,
                       adjacent ? kSurpriseOnAdjacentDays : kSurpriseOnOtherDays) +=
          known->closed() - (1 - open_[given]);
    }
    if (known->closed() || given >= kSaturday) continue;
    ++open_weekdays;
    const uint32_t pattern = PatternOf(*known);
    for (int hour = 0; hour < kHours; ++hour)
      (hour < kEarlyHours ? early : late) += (pattern >> hour & 1) - if_open_(hour, given);
  }
  const float scale = 3 * kHoursScale / std::max(open_weekdays, 1);
  closed_features_.col(kWeekendAfterEarlySurprise).tail<2>().setConstant(scale * early);
  closed_features_.col(kWeekendAfterLateSurprise).tail<2>().setConstant(scale * late);
}

Eigen::ArrayXf DayFeatures::ChancesOfClosed(const Weights& weights) const {
  const Eigen::ArrayXf scores = closed_features_ * weights.segment<kClosedFeatures>(kClosedWeights);
  return 1 / (1 + (-scores.min(kScoreRange / 3).max(-kScoreRange / 3)).exp());
}

Eigen::ArrayXXf DayFeatures::ChancesIfOpen(const Weights& weights) const {
  Eigen::ArrayXXf chances(candidate_count_, Week::kDays);
  Eigen::VectorXf::Map(chances.data(), chances.size()).noalias() =
      candidate_features_ * weights.segment(kCandidateWeights, candidate_features_.cols());
  const Eigen::Index used = slot_features_[kOpening].cols();
  const Eigen::VectorXf opening = slot_features_[kOpening] * weights.head(used);
  const Eigen::VectorXf closing = slot_features_[kClosing] * weights.segment(kSlotFeatures, used);
  for (int day = 0; day < Week::kDays; ++day) {
    auto scores = chances.col(day);
    for (Eigen::Index i = 0; i < candidate_count_; ++i) {
      scores[i] +=
          opening[day * kSlots + slots_[kOpening][i]] + closing[day * kSlots + slots_[kClosing][i]];
    }
    scores += (possible_ - 1) * 1e6F;
    scores = (scores - scores.maxCoeff()).max(-kScoreRange).exp() * possible_;
    scores *= 1 / std::max(scores.sum(), 1.0F);
  }
  return chances;
}

void DayFeatures::AddGradientOfClosed(const Weights& weights, const WeekHours& listed,
                                      Eigen::VectorXf& gradient) const {
  Eigen::VectorXf errors = ChancesOfClosed(weights);
  for (int day = 0; day < Week::kDays; ++day)
    errors[day] = listed[day] && !question_.known[day] ? errors[day] - listed[day]->closed() : 0;
  gradient.segment<kClosedFeatures>(kClosedWeights) += closed_features_.transpose() * errors;
}

void DayFeatures::AddGradientOfTimes(const Weights& weights,
                                     const TrainingListings::Listing& listed,
                                     Eigen::VectorXf& gradient) const {
  Eigen::ArrayXXf errors = ChancesIfOpen(weights);
  for (int day = 0; day < Week::kDays; ++day) {
    const uint16_t truth = listed[day];
    if (question_.known[day] || truth == TrainingListings::kNoDay || possible_[truth] == 0) {
      errors.col(day) = 0;
    } else {
      errors(truth, day) -= 1;
    }
  }
  gradient.segment(kCandidateWeights, candidate_features_.cols()) +=
      candidate_features_.transpose() * Eigen::VectorXf::Map(errors.data(), errors.size());
  for (const DayEnd end : {kOpening, kClosing}) {
    Eigen::VectorXf by_slot = Eigen::VectorXf::Zero(Week::kDays * kSlots);
    for (Eigen::Index i = 0; i < candidate_count_; ++i) {
      for (int day = 0; day < Week::kDays; ++day)
        by_slot[day * kSlots + slots_[end][i]] += errors(i, day);
    }
    gradient.segment(end * int{kSlotFeatures}, slot_features_[end].cols()) +=
        slot_features_[end].transpose() * by_slot;
  }
}

}  // namespace maitre
