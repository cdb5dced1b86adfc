#pragma once

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// A lightweight event for bulk work: the fields of v1::Event, as views of bytes that something else
// owns.
struct Event {
  // The event_id, or a stand-in made from the other fields. Unique in a dataset.
  absl::string_view key;
  absl::string_view business_id;
  absl::string_view user_id;
  v1::Event::Kind kind = v1::Event::KIND_UNSPECIFIED;
  std::optional<int64_t> unix_seconds;
};

}  // namespace maitre
