#pragma once

#include <optional>

#include "absl/types/span.h"
#include "engine/hours/statements/statement.h"
#include "engine/records/review.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre {

// Whether a week bears a statement out. It is nullopt if the statement neither supports nor
// contradicts it, as when it is about a day that is unknown.
std::optional<bool> Supports(const Statement& statement, const WeekHours& week);

using Quotes = google::protobuf::RepeatedPtrField<v1::Quote>;

struct Evidence {
  Quotes supporting;
  Quotes contradicting;
};

// Quotes up to five sentences for a week and five against it, the strongest first. A sentence
// supports the week only if none of its statements contradicts it. Stated hours rank above visits,
// new sentences above old ones, and hours at which few restaurants are open above usual ones. Each
// later quote favours what the earlier ones did not say.
//
// `remarks` are those of `reviews`, which are all of one restaurant's. `base_rates` has the share
// of restaurants that are open in each of the 168 hours.
Evidence FindEvidence(absl::Span<const Remark> remarks, absl::Span<const Review> reviews,
                      const WeekHours& week, absl::Span<const float> base_rates);

}  // namespace maitre
