#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

#include "engine/hours/decoding/day_posterior.h"

namespace maitre {

// The features of one restaurant's candidate days, and the two log-linear models over them. A
// candidate's score is the sum of three parts: one for the slot of its opening, one for the slot of
// its closing, and one for the day as a whole. day_features.cc lists the features of each.
class DayFeatures {
 public:
  using Weights = Eigen::Ref<const Eigen::VectorXf>;

  // Rough weights of the right signs, from which training starts.
  static Eigen::VectorXf InitialWeights();

  // Only the candidates of `chances` are read. They must start with listings.days(). The question
  // must outlive this object.
  DayFeatures(const TrainingListings& listings, const DayChances& chances,
              const DayQuestion& question);

  // For each day, the chance that it is closed.
  Eigen::ArrayXf ChancesOfClosed(const Weights& weights) const;

  // Candidates x days: the chance of each candidate, given that the day is open. It is 0 for the
  // closed day, and for a candidate that is neither known nor listed by another restaurant.
  Eigen::ArrayXXf ChancesIfOpen(const Weights& weights) const;

  // These add the gradient of the negative log likelihood of the listed days that are not known.
  void AddGradientOfClosed(const Weights& weights, const WeekHours& listed,
                           Eigen::VectorXf& gradient) const;
  void AddGradientOfTimes(const Weights& weights, const TrainingListings::Listing& listed,
                          Eigen::VectorXf& gradient) const;

 private:
  using ByHour = Eigen::Array<float, Week::kHoursPerDay, Week::kDays>;

  void AddProbabilities(DayEnd end);
  void AddPatterns(const DayChances& chances);
  void AddCounts(const TrainingListings& listings);
  void AddGroups(const TrainingListings& listings);
  void AddKnownTimes(const TrainingListings& listings, const DayChances& chances);
  void AddClosed();

  // One feature's values, as slots x days or as candidates x days.
  Eigen::Map<Eigen::Array<float, kSlots, Week::kDays>> OfSlots(DayEnd end, int feature);
  Eigen::Map<Eigen::ArrayXXf> OfCandidates(int feature);

  const DayQuestion& question_;
  Eigen::Index candidate_count_;
  std::array<std::vector<uint8_t>, 2> slots_;  // Of each candidate's opening and closing.
  Eigen::ArrayXf possible_;                    // 1 or 0 for each candidate.
  Eigen::Array<float, 1, Week::kDays> open_;   // Roughly the chance that each day is open.
  ByHour if_open_;                             // The probabilities, divided by that.
  // Each of these has a column for each feature.
  std::array<Eigen::MatrixXf, 2> slot_features_;
  Eigen::MatrixXf candidate_features_;
  Eigen::MatrixXf closed_features_;
};

}  // namespace maitre
