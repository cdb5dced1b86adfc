#include "engine/ingest/layouts/fields.h"

#include <string>

#include "absl/container/flat_hash_map.h"
#include "engine/ingest/formats/node.h"

namespace maitre {
namespace {

// In the order of the enum.
constexpr absl::string_view kNames[] = {"business_id",  "review_id",
                                        "user_id",      "text",
                                        "stars",        "liked",
                                        "date",         "collected",
                                        "monday",       "tuesday",
                                        "wednesday",    "thursday",
                                        "friday",       "saturday",
                                        "sunday",       "hours",
                                        "day",          "opens",
                                        "closes",       "day_closed",
                                        "name",         "address",
                                        "full_address", "city",
                                        "state",        "postal_code",
                                        "phone",        "latitude",
                                        "longitude",    "geometry",
                                        "time_zone",    "categories",
                                        "is_open",      "closed_for_good",
                                        "status",       "is_restaurant",
                                        "price",        "country",
                                        "attributes",   "reviews",
                                        "unknown_days", "never_open",
                                        "hours_text",   "verdict",
                                        "source",       "inferred",
                                        "event_id",     "anonymous_id",
                                        "kind",         "type",
                                        "time"};
static_assert(std::size(kNames) == kFieldCount);

}  // namespace

absl::string_view NameOf(Field field) { return kNames[static_cast<size_t>(field)]; }

std::optional<Field> FieldNamed(absl::string_view name) {
  static const auto& fields = *new auto([] {
    absl::flat_hash_map<std::string, Field> all;
    for (size_t i = 0; i < kFieldCount; ++i) all[FoldName(kNames[i])] = static_cast<Field>(i);
    return all;
  }());
  const auto found = fields.find(FoldName(name));
  return found == fields.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace maitre
