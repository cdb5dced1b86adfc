#pragma once

#include <array>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "engine/ingest/layouts/columns.h"
#include "engine/ingest/layouts/fields.h"
#include "engine/ingest/layouts/path.h"
#include "maitre/v1/layout.pb.h"

namespace maitre {

// A v1::Layout whose paths have been parsed, and whose names have been folded.
struct Layout {
  // Paths of which a record may have only one.
  using Rivals = std::vector<Path>;
  // For each field, where to look for it, in order.
  using Section = std::array<std::vector<Rivals>, kFieldCount>;

  struct Mark {
    std::vector<std::string> present;
    std::vector<std::string> absent;
    bool nothing_else = false;
  };

  // A malformed layout is INVALID_ARGUMENT.
  static absl::StatusOr<Layout> From(const v1::Layout& spec);

  // Whether it is the layout of records that no other fits, whose fields show what they are.
  bool is_usual() const { return spec.name() == "usual"; }
  // Whether records with these columns have its marks.
  bool Fits(const Columns& columns) const;

  v1::Layout spec;
  std::vector<Mark> marks;
  std::vector<std::string> within;
  absl::flat_hash_set<std::string> ignored;
  Section business;
  Section review;
  Section event;
};

// The layouts in the folder `sources`, in the order in which they are tried. The last is "usual".
const std::vector<Layout>& BuiltInLayouts();

}  // namespace maitre
