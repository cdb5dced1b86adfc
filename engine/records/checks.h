// The values that a record may hold, whether it is imported, written or sent with a request. A bad
// one is INVALID_ARGUMENT, and the message names its field.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "engine/records/review.h"
#include "maitre/v1/records.pb.h"

namespace maitre {

// A record's dates lie in the years 1900 to 2199. In seconds since 1970.
inline constexpr int64_t kStartOf1900 = -2'208'988'800;
inline constexpr int64_t kStartOf2200 = 7'258'118'400;

absl::Status CheckDate(absl::string_view field, int64_t unix_seconds);

// The seconds since 1970 of a date that passes CheckDate and is a well-formed Timestamp.
absl::StatusOr<int64_t> SecondsOf(absl::string_view field, const google::protobuf::Timestamp& date);

absl::Status CheckCoordinates(double latitude, double longitude);

// Returns nullopt unless the name is one of IANA's. A stored business may have any text as its
// zone.
std::optional<absl::TimeZone> ZoneNamed(const std::string& name);

// The name must be empty or one of IANA's.
absl::Status CheckTimeZone(const std::string& name);

// Checks a business that comes with a request and is not stored.
absl::Status CheckBusinessInRequest(const v1::Business& given);

// A view of a review that comes with a request and is not stored.
absl::StatusOr<Review> ReviewInRequest(const v1::Review& given);

}  // namespace maitre
