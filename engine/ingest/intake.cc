#include "engine/ingest/intake.h"

#include <cmath>
#include <cstring>
#include <optional>

#include "absl/strings/str_replace.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/listed_hours.h"

namespace maitre {
namespace {

constexpr int64_t kStartOf1900 = -2'208'988'800;
constexpr int64_t kStartOf2200 = 7'258'118'400;

// PostgreSQL cannot store a NUL.
void ReplaceNuls(std::initializer_list<std::string*> texts) {
  for (std::string* text : texts) {
    absl::StrReplaceAll({{absl::string_view("\0", 1), "\uFFFD"}}, text);
  }
}

absl::Status CheckId(absl::string_view field, absl::string_view id) {
  if (id.size() > kMaxIdBytes) {
    return BadInput(field, " is longer than the limit of ", kMaxIdBytes, " bytes");
  }
  if (id == "#NAME?") {
    return BadInput(field, " is #NAME?, as a spreadsheet leaves an id that starts with \"-\"; ",
                    "export the ids again as text");
  }
  return absl::OkStatus();
}

absl::Status CheckBusinessId(absl::string_view id) {
  return id.empty() ? BadInput("business_id is missing") : CheckId("business_id", id);
}

absl::Status CheckDegrees(absl::string_view field, double degrees, int most) {
  if (std::abs(degrees) <= most) return absl::OkStatus();
  return BadInput(field, " is ", degrees, ", but must be from -", most, " to ", most);
}

absl::Status Check(const Review& review) {
  RETURN_IF_ERROR(CheckBusinessId(review.business_id));
  RETURN_IF_ERROR(CheckId("review_id", review.key));
  RETURN_IF_ERROR(CheckId("user_id", review.user_id));
  if (review.text.empty() && !review.stars) return BadInput("a review needs text, stars or both");
  if (review.text.size() > kMaxReviewTextBytes) {
    return BadInput("text is longer than the limit of ", kMaxReviewTextBytes >> 20, " MB");
  }
  if (review.stars && !(*review.stars >= 1 && *review.stars <= 5)) {
    return BadInput("stars is ", *review.stars, ", but must be from 1 to 5; ",
                    "rescale the ratings, and use null where there is none");
  }
  if (review.unix_seconds &&
      (*review.unix_seconds < kStartOf1900 || *review.unix_seconds >= kStartOf2200)) {
    return BadInput("date must be in the years 1900 to 2199; use null where there is none");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Intake::Add(v1::Business business) {
  ReplaceNuls({business.mutable_business_id(), business.mutable_name(), business.mutable_address(),
               business.mutable_city(), business.mutable_state(), business.mutable_postal_code(),
               business.mutable_phone(), business.mutable_time_zone()});
  for (std::string& category : *business.mutable_categories()) ReplaceNuls({&category});

  RETURN_IF_ERROR(CheckBusinessId(business.business_id()));
  RETURN_IF_ERROR(CheckDegrees("latitude", business.latitude(), 90));
  RETURN_IF_ERROR(CheckDegrees("longitude", business.longitude(), 180));
  if (business.ByteSizeLong() > kMaxBusinessBytes) {
    return BadInput("the business is larger than the limit of ", kMaxBusinessBytes >> 10, " KB");
  }
  business.clear_verdict();  // Only RecordVerdicts gives one.
  RETURN_IF_ERROR(NormalizeHours(business));
  if (HasSuspiciousHours(business)) {
    summary_.set_businesses_with_suspicious_hours(summary_.businesses_with_suspicious_hours() + 1);
  }
  return sink_.Add(business);
}

absl::Status Intake::Add(v1::Review review) {
  ReplaceNuls({review.mutable_review_id(), review.mutable_business_id(), review.mutable_user_id(),
               review.mutable_text()});
  Review view{.key = review.review_id(),
              .business_id = review.business_id(),
              .user_id = review.user_id(),
              .text = review.text()};
  if (review.has_stars()) view.stars = review.stars();
  if (review.has_date()) view.unix_seconds = review.date().seconds();
  return Add(view);
}

absl::Status Intake::Add(Review review) {
  RETURN_IF_ERROR(Check(review));
  if (!review.key.empty()) return sink_.Add(review);
  const std::string key = StandInKey(review);
  review.key = key;
  return sink_.Add(review);
}

// Stored datasets hold these keys, so any change here would make their next import add every
// review a second time.
std::string Intake::StandInKey(const Review& review) {
  const absl::string_view end("\0", 1);
  sha_.Add(absl::StrCat(review.business_id, end, review.user_id, end,
                        std::lround(1000 * review.stars.value_or(0)), end,
                        review.unix_seconds.value_or(kStartOf2200), end));
  sha_.Add(review.text);
  const Sha256::Digest digest = sha_.Finish();

  constexpr size_t kKeyBytes = 15;  // Which base 64 spells with no padding.
  std::string key = absl::StrCat(
      "~", absl::WebSafeBase64Escape({reinterpret_cast<const char*>(digest.data()), kKeyBytes}));
  uint64_t hash = 0;
  std::memcpy(&hash, digest.data(), sizeof(hash));
  if (!seen_.insert(hash).second) absl::StrAppend(&key, ".", ++repeats_[hash]);
  return key;
}

}  // namespace maitre
