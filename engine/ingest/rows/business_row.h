// The business that a row describes.
#pragma once

#include "absl/status/statusor.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/gathered_businesses.h"
#include "engine/ingest/rows/row.h"

namespace maitre {

inline constexpr std::initializer_list<Field> kDayColumns = {
    Field::kMonday, Field::kTuesday,  Field::kWednesday, Field::kThursday,
    Field::kFriday, Field::kSaturday, Field::kSunday};

// Whether a row has fields for hours, in any form.
bool HasHours(const Row& row);

// Whether a row says that its hours are a model's. Such hours never become listed ones, or the
// next model would learn from the last one's guesses.
bool HasInferredHours(const Row& row);

// `json` is for cells that hold a list as text.
absl::StatusOr<BusinessPart> ReadBusinessRow(const Row& row, JsonParser& json);

}  // namespace maitre
