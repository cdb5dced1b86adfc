#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "maitre/v1/dataset.pb.h"

namespace maitre {

// "view, click, save, order, booking, visit or dismissal".
std::string KnownEventKinds();

// Finds the kind of event that a file's word stands for, such as CLICK for "Product Clicked". As
// in the names of columns, letter case and separators do not count.
class EventKinds {
 public:
  explicit EventKinds(const v1::ImportDatasetRequest::Start& options);

  // KIND_UNSPECIFIED if such events are to be ignored, and INVALID_ARGUMENT for an unknown word.
  absl::StatusOr<v1::Event::Kind> Find(absl::string_view word);

 private:
  absl::StatusOr<v1::Event::Kind> LookUp(absl::string_view word) const;

  v1::Event::Kind of_no_word_;
  absl::flat_hash_map<std::string, v1::Event::Kind> chosen_;  // By folded word.
  absl::flat_hash_map<std::string, v1::Event::Kind> seen_;    // By the word as it was written.
};

}  // namespace maitre
