#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "engine/ingest/layouts/mapping.h"
#include "maitre/v1/dataset.pb.h"

namespace maitre {

// The layouts of one import: those that it brings, the built-in ones, and its --column options.
// A Mapping points into this.
class Layouts {
 public:
  // Has the built-in layouts alone.
  Layouts();
  Layouts(const Layouts&) = delete;
  Layouts& operator=(const Layouts&) = delete;

  // Takes the options of an import. Call it at most once, and first.
  absl::Status Take(const v1::ImportDatasetRequest::Start& options);

  // Whether the members of an object with this folded name are columns of their own.
  bool Flattens(absl::string_view folded_name) const { return within_.contains(folded_name); }

  // How to read records with these columns. See Mapping::Of for the errors.
  absl::StatusOr<Mapping> Map(const Columns& columns) const;
  // The same for the reviews that are nested in a business.
  absl::StatusOr<Mapping> MapReview(const Layout& layout, const Columns& columns) const;

  // How many fields a line would give as a table's header. It is 0 unless it names an id.
  int CountFields(const Columns& columns) const;

  // Notes that records were read in this way.
  void NoteUse(const Mapping& mapping, const Columns& columns);
  // INVALID_ARGUMENT if a chosen column has never given its field, or a given kind had no events.
  absl::Status CheckAllUsed() const;

 private:
  absl::Status Choose(absl::string_view field_name, const std::string& written);
  const Layout& Recognise(const Columns& columns) const;

  std::deque<Layout> brought_;
  std::vector<const Layout*> sources_;
  const Layout* usual_;
  absl::flat_hash_set<std::string> within_;
  ChosenPaths chosen_;
  std::map<Field, std::string> chosen_names_;
  std::set<Field> found_;  // The chosen fields whose columns some record had.
  std::set<Field> used_;
  bool event_kind_given_ = false;
  bool found_events_ = false;
};

}  // namespace maitre
