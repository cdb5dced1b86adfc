#include "engine/records/checks.h"

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "api/quoted.h"
#include "base/status.h"

namespace maitre {
namespace {

constexpr int32_t kNanosPerSecond = 1'000'000'000;

absl::Status CheckDegrees(absl::string_view field, double degrees, int most) {
  if (std::abs(degrees) <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(field, " is ", degrees, ", but must be from -", most, " to ", most));
}

// The names in the system's database of time zones. Those that are not IANA's, such as "localtime",
// start with a small letter.
absl::flat_hash_set<std::string> ReadZoneNames() {
  const char* const chosen = std::getenv("TZDIR");
  const std::filesystem::path folder = chosen != nullptr ? chosen : "/usr/share/zoneinfo";
  absl::flat_hash_set<std::string> names = {"UTC"};
  std::error_code missing;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, missing)) {
    std::string name = entry.path().lexically_relative(folder);
    if (absl::ascii_isupper(name.front())) names.insert(std::move(name));
  }
  return names;
}

}  // namespace

absl::Status CheckDate(absl::string_view field, int64_t unix_seconds) {
  if (kStartOf1900 <= unix_seconds && unix_seconds < kStartOf2200) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(field, " must be in the years 1900 to 2199; use null where there is none"));
}

absl::StatusOr<int64_t> SecondsOf(absl::string_view field,
                                  const google::protobuf::Timestamp& date) {
  RETURN_IF_ERROR(CheckDate(field, date.seconds()));
  if (date.nanos() < 0 || date.nanos() >= kNanosPerSecond)
    return absl::InvalidArgumentError(
        absl::StrCat(field, " must have nanos from 0 to 999,999,999"));
  return date.seconds();
}

absl::Status CheckCoordinates(double latitude, double longitude) {
  RETURN_IF_ERROR(CheckDegrees("latitude", latitude, 90));
  return CheckDegrees("longitude", longitude, 180);
}

// Abseil would open any path as a zone, and keeps every name that it is asked for until the process
// ends. So it is asked only for known names.
std::optional<absl::TimeZone> ZoneNamed(const std::string& name) {
  static const auto& names = *new absl::flat_hash_set<std::string>(ReadZoneNames());
  absl::TimeZone zone;
  if (!names.contains(name) || !absl::LoadTimeZone(name, &zone)) return std::nullopt;
  return zone;
}

absl::Status CheckTimeZone(const std::string& name) {
  if (name.empty() || ZoneNamed(name)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("there is no time zone ", Quoted(name),
                   "; give an IANA name, such as America/Phoenix, or leave time_zone empty"));
}

absl::Status CheckBusinessInRequest(const v1::Business& given) {
  RETURN_IF_ERROR(CheckCoordinates(given.latitude(), given.longitude()));
  return CheckTimeZone(given.time_zone());
}

absl::StatusOr<Review> ReviewInRequest(const v1::Review& given) {
  Review review = {given.review_id(), given.business_id(), given.user_id(), given.text()};
  if (given.has_stars()) {
    if (!(given.stars() >= 1 && given.stars() <= 5))
      return absl::InvalidArgumentError("stars run from 1 to 5");
    review.stars = given.stars();
  }
  if (given.has_date()) {
    ASSIGN_OR_RETURN(review.unix_seconds, SecondsOf("date", given.date()));
  }
  return review;
}

}  // namespace maitre
