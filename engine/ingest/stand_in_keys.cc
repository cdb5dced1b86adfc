#include "engine/ingest/stand_in_keys.h"

#include <array>
#include <cmath>
#include <cstring>

#include "absl/random/random.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "engine/records/checks.h"

namespace maitre {
namespace {

constexpr absl::string_view kEnd("\0", 1);

// Makes a key from 15 bytes, which need no padding in base 64.
std::string KeyFrom(const void* bytes) {
  constexpr size_t kKeyBytes = 15;
  return absl::StrCat("~", absl::WebSafeBase64Escape({static_cast<const char*>(bytes), kKeyBytes}));
}

}  // namespace

// Stored datasets hold these keys, so any change to them would make their next import add every
// record a second time.
std::string StandInKeys::Next(const Review& review) {
  sha_.Add(absl::StrCat(review.business_id, kEnd, review.user_id, kEnd,
                        std::lround(1000 * review.stars.value_or(0)), kEnd,
                        review.unix_seconds.value_or(kStartOf2200), kEnd));
  sha_.Add(review.text);
  return Finish();
}

std::string StandInKeys::Next(const Event& event) {
  sha_.Add(absl::StrCat(event.business_id, kEnd, event.user_id, kEnd, "event ", event.kind, kEnd,
                        event.unix_seconds.value_or(kStartOf2200)));
  return Finish();
}

std::string StandInKeys::Finish() {
  const Sha256::Digest digest = sha_.Finish();
  uint64_t hash = 0;
  std::memcpy(&hash, digest.data(), sizeof(hash));
  seen_.prefetch(hash);

  std::string key = KeyFrom(digest.data());
  if (!seen_.insert(hash).second) absl::StrAppend(&key, ".", ++repeats_[hash]);
  return key;
}

std::string RandomKey() {
  thread_local absl::BitGen random;
  const std::array<uint64_t, 2> bits = {random(), random()};
  return KeyFrom(bits.data());
}

}  // namespace maitre
