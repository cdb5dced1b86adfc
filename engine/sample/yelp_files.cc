#include "engine/sample/yelp_files.h"

#include <cerrno>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "base/status.h"

// No text in the sample holds a character that JSON would escape.

namespace maitre {
namespace {

// Every line starts with this.
constexpr absl::string_view kMark = R"({"synthetic":true,)";

// Writes hours as a list, which is the only one of Yelp's forms that can hold a split shift.
std::string HoursJson(const v1::Business& business) {
  if (business.hours().empty()) return "null";
  std::vector<std::string> shifts;
  for (const v1::Interval& interval : business.hours()) {
    const std::string& day = v1::Day_Name(interval.day());
    shifts.push_back(absl::StrFormat(R"("%c%s %s-%s")", day[0],
                                     absl::AsciiStrToLower(day.substr(1)), interval.opens(),
                                     interval.closes()));
  }
  return absl::StrCat("[", absl::StrJoin(shifts, ","), "]");
}

std::string Fields(const v1::Business& business) {
  return absl::StrFormat(
      R"("business_id":"%s","name":"%s","address":"%s","city":"%s","state":"%s",)"
      R"("postal_code":"%s","latitude":%.5f,"longitude":%.5f,"time_zone":"%s","is_open":%d,)"
      R"("categories":"%s","hours":%s)",
      business.business_id(), business.name(), business.address(), business.city(),
      business.state(), business.postal_code(), business.latitude(), business.longitude(),
      business.time_zone(), !business.closed_for_good(), absl::StrJoin(business.categories(), ", "),
      HoursJson(business));
}

std::string TimeText(int64_t unix_seconds) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixSeconds(unix_seconds),
                          absl::UTCTimeZone());
}

std::string Fields(const Event& event) {
  return absl::StrFormat(R"("user_id":"%s","business_id":"%s","kind":"%s","time":"%s")",
                         event.user_id, event.business_id,
                         absl::AsciiStrToLower(v1::Event::Kind_Name(event.kind)),
                         TimeText(*event.unix_seconds));
}

std::string Fields(const Review& review) {
  return absl::StrFormat(
      R"("review_id":"%s","user_id":"%s","business_id":"%s","stars":%.1f,"text":"%s","date":"%s")",
      review.key, review.user_id, review.business_id, *review.stars, review.text,
      TimeText(*review.unix_seconds));
}

absl::Status CheckReplaceable(const std::filesystem::path& path) {
  std::string start(kMark.size(), '\0');
  std::ifstream file(path);
  file.read(start.data(), std::ssize(start));
  if (file.gcount() == 0 || start == kMark) return absl::OkStatus();
  return absl::AlreadyExistsError(
      absl::StrCat(path.string(), " exists and is not a sample; choose another folder"));
}

}  // namespace

absl::Status WriteSampleFiles(const SampleOptions& options, const std::filesystem::path& folder) {
  const auto cannot_write = [&](int error) {
    return absl::ErrnoToStatus(error, absl::StrCat("cannot write to ", folder.string()));
  };
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return cannot_write(error.value());
  const std::filesystem::path business_path = folder / "business.json";
  const std::filesystem::path review_path = folder / "review.json";
  const std::filesystem::path event_path = folder / "event.json";
  for (const auto& path : {business_path, review_path, event_path})
    RETURN_IF_ERROR(CheckReplaceable(path));

  std::ofstream businesses(business_path);
  std::ofstream reviews(review_path);
  std::ofstream events(event_path);
  if (!businesses || !reviews || !events) return cannot_write(errno);
  GenerateSample(
      options, [&](const v1::Business& record) { businesses << kMark << Fields(record) << "}\n"; },
      [&](const Review& record) { reviews << kMark << Fields(record) << "}\n"; },
      [&](const Event& record) { events << kMark << Fields(record) << "}\n"; });
  if (!businesses.flush() || !reviews.flush() || !events.flush()) return cannot_write(errno);
  if (options.events_per_review == 0) std::filesystem::remove(event_path, error);
  return error ? cannot_write(error.value()) : absl::OkStatus();
}

}  // namespace maitre
