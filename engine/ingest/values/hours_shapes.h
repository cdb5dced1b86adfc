// Opening hours as lists and objects, in the shapes that docs/hours-formats.md lists.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/ingest/formats/node.h"
#include "maitre/v1/layout.pb.h"

namespace maitre {

// The entries, such as "Monday 11:00-22:00", that AddListedHours takes.
absl::StatusOr<std::vector<std::string>> EntriesOfHours(const Node& hours,
                                                        v1::Layout::DayNumbers day_numbers);

// The name of a day that is given as a number, or of each in a list such as "1,2,3". Any other text
// is unchanged.
absl::StatusOr<std::string> NameDays(absl::string_view days, v1::Layout::DayNumbers day_numbers);

// "11:00-22:00", or a word such as "closed" that stands in for the times.
std::string JoinTimes(absl::string_view opens, absl::string_view closes);

}  // namespace maitre
