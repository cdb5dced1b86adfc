// How well closures are found among businesses that a model has not learned from.
#pragma once

#include <optional>
#include <vector>

#include "engine/evaluation/metrics.h"
#include "engine/evaluation/report.h"
#include "engine/hours/closures/closure_model.h"
#include "maitre/v1/study.pb.h"

namespace maitre {

// The largest share of the outcomes that happened which a threshold on the score finds, with at
// least this precision. None if nothing happened.
std::optional<Estimate> RecallAtPrecision(std::vector<Outcome> outcomes, double precision);

// Splits restaurants as HoursSplit does, but whether they list hours or not.
class ClosureTest {
 public:
  // `other` are the examples of the protocol's test dataset, if it has one.
  ClosureTest(const v1::HoursProtocol& protocol, bool validation,
              std::vector<ClosureExample> examples, std::vector<ClosureExample> other);

  // Reports on a model that is fitted to each fold's training part. That is the same for every
  // recipe, so it is fitted once.
  void ReportFitted(const Report& report);

  // Reports on a stored model, leaving out the restaurants that it was trained on. With
  // `everything`, all the others are tested, and not just the test part.
  void ReportStored(const ClosureModel& model, bool everything, const Report& report) const;

 private:
  static constexpr int kNeverTested = -1;

  struct Member {
    ClosureExample example;
    int fold;  // The one in which it is tested.
  };

  std::vector<Member> members_;
  int folds_;
  std::optional<std::vector<Outcome>> fitted_;
};

}  // namespace maitre
