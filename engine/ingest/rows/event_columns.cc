#include "engine/ingest/rows/event_columns.h"

#include <array>
#include <climits>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace maitre {
namespace {

using enum Field;

// Where a record has several names of one field, the earliest here gives it. A bare "id" is no
// event_id, as tables of orders and of bookings count their ids separately.
constexpr std::pair<Field, absl::string_view> kEventNames[] = {
    {kBusinessId,
     "business_id restaurant_id venue_id place_id merchant_id store_id vendor_id item_id "
     "product_id business restaurant venue item"},
    {kEventUserId, "user_id customer_id diner_id guest_id member_id visitor_id distinct_id user"},
    {kAnonymousId, "anonymous_id user_pseudo_id"},
    {kEventId, "event_id message_id insert_id $insert_id"},
    {kEventKind,
     "event_kind event_type event_name feedback_type interaction_type action_type activity_type "
     "event interaction kind action activity"},
    {kEventType, "type"},
    {kEventTime,
     "timestamp event_timestamp event_time timestamp_ms timestamp_micros datetime ts occurred_at "
     "created_at viewed_at clicked_at saved_at ordered_at placed_at booked_at reserved_at "
     "visited_at checked_in_at dismissed_at sent_at received_at event_date order_date order_time "
     "booking_date booking_time reservation_date reservation_time visit_date visit_time date time"},
};

// The field that a column stands for if its record is an event. If two columns stand for one field,
// the one with the lower rank is read.
struct Role {
  Field field = kOther;
  int rank = INT_MAX;
};

constexpr int kUsualRank = 0;
constexpr int kChosenRank = 1;
constexpr int kNestedRank = 1000;

Role RoleOfName(absl::string_view name) {
  static const auto& roles = *new auto([] {
    absl::flat_hash_map<std::string, Role> all;
    for (const auto& [field, names] : kEventNames) {
      int rank = kChosenRank;
      for (const absl::string_view each : absl::StrSplit(names, ' '))
        all[FoldName(each)] = {field, ++rank};
    }
    all["businessid"].rank = all["userid"].rank = kUsualRank;
    return all;
  }());
  const bool nested =
      absl::ConsumePrefix(&name, "properties") || absl::ConsumePrefix(&name, "eventproperties");
  const auto found = roles.find(name);
  if (found == roles.end()) return {};
  return {found->second.field, found->second.rank + (nested ? kNestedRank : 0)};
}

Role RoleOf(const NamedColumn& column) {
  switch (column.chosen) {
    case kBusinessId:
      // The businesses' file may call it "id", and an event's own id is not its business.
      return {kBusinessId, column.folded_name == "id" ? 2 * kNestedRank : kChosenRank};
    case kUserId:
      return {kEventUserId, kChosenRank};
    case kDate:
      return {kEventTime, kChosenRank};
    case kEventId:
    case kEventKind:
    case kEventTime:
      return {column.chosen, kUsualRank};
    default:
      return RoleOfName(column.folded_name);
  }
}

// Whether only an event would have such a column. Businesses have a "type" or a "kind" too.
bool IsEventOnly(Role role) {
  if (role.field == kEventId || role.field == kAnonymousId) return true;
  return role.field == kEventKind && role.rank < RoleOfName("kind").rank;
}

// `usual` is what the columns would mean in a business or a review, and `roles` what they would
// mean in an event. `sure` says that some column occurs only in events.
bool IsEvent(const Fields& usual, const Fields& roles, bool sure, bool kind_given) {
  if (usual.HasAny({kReviewId, kText, kStars, kLiked, kUserMark, kReviewCount})) return false;
  if (!kind_given && !sure && !roles.HasAny({kEventKind, kEventType})) return false;
  // A log also has events with no user or no business. They must be recognised as events, so that
  // the import can be told to ignore their kind.
  if (!roles.HasAny({kEventUserId, kAnonymousId}) || !roles.HasAny({kBusinessId}))
    return sure && roles.HasAny({kEventKind, kEventType}) && !usual.HasAny({kBusinessId});
  if (!sure && usual.HasAny({kStarsLookalike})) return false;
  if (usual.HasAny({kBusinessId}) && usual.HasAny({kCategories, kHours, kMonday, kOpens, kIsOpen,
                                                   kClosedForGood, kIsRestaurant})) {
    return false;
  }
  // A booking has the guest's name and comment, and an order has an address.
  if (kind_given) return true;
  if (!sure && usual.HasAny({kTextLookalike})) return false;
  if (!usual.HasAny({kBusinessId})) return true;
  // What remains may be a business with its owner, or an event with the place where its user was.
  if (usual.HasAny({kAddress, kFullAddress, kLatitude, kLongitude}))
    return sure && !usual.HasAny({kName});
  if (usual.HasAny({kUserId})) return true;
  return !usual.HasAny({kName}) &&
         (sure || !usual.HasAny({kCity, kState, kPostalCode, kPhone, kTimeZone}));
}

}  // namespace

Field EventFieldOf(absl::string_view folded_name) { return RoleOfName(folded_name).field; }

bool FindEventFields(absl::Span<const NamedColumn> columns, bool kind_given,
                     std::vector<Field>& fields) {
  struct Best {
    int rank = INT_MAX;
    size_t column = 0;
  };
  std::array<Best, kFieldCount> best;
  Fields usual;
  Fields roles;
  bool sure = false;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Role role = RoleOf(columns[i]);
    usual.Add(columns[i].chosen == kOther ? columns[i].usual : columns[i].chosen);
    roles.Add(role.field);
    sure |= IsEventOnly(role);
    Best& so_far = best[static_cast<size_t>(role.field)];
    if (role.rank < so_far.rank) so_far = {role.rank, i};
  }
  if (!IsEvent(usual, roles, sure, kind_given)) return false;
  fields.assign(columns.size(), kOther);
  for (size_t field = 0; field < kFieldCount; ++field) {
    if (best[field].rank != INT_MAX) fields[best[field].column] = static_cast<Field>(field);
  }
  return true;
}

}  // namespace maitre
