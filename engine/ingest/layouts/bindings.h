// Finds a layout's paths among the columns of a record.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/ingest/layouts/layout.h"

namespace maitre {

// A row of a joined table is both a business and a review. One that is nothing is a bad row.
struct RecordKind {
  bool business = false;
  bool review = false;
  bool event = false;
  // Of the business it gives only the name, because a city or a phone may be the reviewer's.
  bool name_only = false;
  // It has a key of its own, as a row of hours or a booking has, so a bare "id" is not its
  // business.
  bool has_own_id = false;
};

// Where records with some columns have one field.
struct Binding {
  Field field;
  std::vector<BoundPath> paths;  // To be tried in order. There is at least one.
  bool chosen = false;           // By --column.
  // Whether its column can be nothing else, as it is chosen or has the field's own name.
  bool sure = false;
  std::optional<int> rival;  // Another column that could as well give the field.

  // The column of the first path that every such record has.
  std::optional<int> column() const;
};

// The paths that --column gives each field.
using ChosenPaths = std::map<Field, std::vector<Path>>;

// The fields of this kind of record that the columns have. A chosen path comes before the layout's,
// and those before a field's own name. The arguments must outlive the result, but for `columns`.
std::vector<Binding> Bind(const Layout& layout, RecordKind kind, const ChosenPaths& chosen,
                          const Columns& columns);

}  // namespace maitre
