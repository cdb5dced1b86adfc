#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/ingest/layouts/bindings.h"

namespace maitre {

// How to read all records that have the same columns.
struct Mapping {
  // A column that is not certain to give a field.
  struct Spare {
    int column = 0;
    std::string name;               // For a list that was flattened into columns, the list's.
    bool is_attribute = false;      // Otherwise it is not read.
    std::vector<std::string> keys;  // Those that paths read from it if it is an object, folded.
  };

  // Two columns that could be one field, or a part of a week, are INVALID_ARGUMENT. That is a fault
  // of the whole file, so skipping bad rows does not get past it.
  static absl::StatusOr<Mapping> Of(const Layout& layout, RecordKind kind,
                                    const ChosenPaths& chosen, const Columns& columns);

  const Layout* layout = nullptr;
  RecordKind kind;
  Fields fields;
  Fields chosen;  // Those that --column gives.
  Fields sure;    // Those that are chosen, or have their own names.
  std::vector<Binding> bindings;
  std::vector<Spare> spares;
};

}  // namespace maitre
