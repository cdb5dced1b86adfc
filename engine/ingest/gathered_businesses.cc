#include "engine/ingest/gathered_businesses.h"

#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"
#include "engine/ingest/values/categories.h"
#include "google/protobuf/util/message_differencer.h"

namespace maitre {
namespace {

using v1::Business;

void Clear(FieldSet fields, v1::Business& business) {
  const google::protobuf::Descriptor& type = *v1::Business::descriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    if (fields[type.field(i)->number()]) {
      v1::Business::GetReflection()->ClearField(&business, type.field(i));
    }
  }
}

// Those of the given fields that are not empty. The fields of hours count as one.
FieldSet Filled(const v1::Business& business, FieldSet given) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  Business::GetReflection()->ListFields(business, &fields);
  FieldSet filled;
  for (const auto* field : fields) filled.set(field->number());
  if ((filled & kHoursFields).any()) filled |= kHoursFields;
  return filled.set(Business::kClosedForGoodFieldNumber) & given;
}

bool AgreeOn(FieldSet fields, v1::Business first, v1::Business second) {
  Clear(~fields, first);
  Clear(~fields, second);
  return google::protobuf::util::MessageDifferencer::Equals(first, second);
}

// Fails if two records differ in a way that shows one of them to have been misread.
absl::Status CheckGuesses(const BusinessPart& part, const BusinessPart& earlier,
                          FieldSet replaced) {
  const auto differ = [&](int field) {
    return replaced[field] && !AgreeOn(FieldSet().set(field), earlier.business, part.business);
  };
  const auto id = [&] { return Quoted(part.business.business_id()); };
  if ((part.doubtful_name || earlier.doubtful_name) && differ(Business::kNameFieldNumber)) {
    return BadInput("the business ", id(), " is called both ", Quoted(earlier.business.name()),
                    " and ", Quoted(part.business.name()),
                    "; leave out a table whose names are those of ",
                    "dishes or people, or rename that column");
  }
  if (part.hours.by_shift && earlier.hours.by_shift &&
      differ(Business::kClosedForGoodFieldNumber)) {
    return BadInput("its rows differ on whether ", id(), " has closed for good; if they say ",
                    "whether it is open on their days, leave out the rows of closed days");
  }
  if (part.hours.names_no_day && earlier.hours.names_no_day &&
      part.hours.file == earlier.hours.file && differ(Business::kHoursFieldNumber)) {
    return BadInput("the business ", id(), " has several rows of hours that name no day; give the ",
                    "column of their days as --column day=NAME");
  }
  return absl::OkStatus();
}

// Returns whether the part replaced an earlier value.
absl::StatusOr<bool> Merge(const BusinessPart& part, BusinessPart& whole) {
  const bool complete = part.given == kAllFields;
  const FieldSet stated = complete ? kAllFields : Filled(part.business, part.given);
  FieldSet replaced = Filled(whole.business, whole.given) & stated;
  replaced.reset(Business::kBusinessIdFieldNumber);

  const bool adds_shift = part.hours.by_shift && whole.hours.by_shift;
  RETURN_IF_ERROR(CheckGuesses(part, whole, replaced));
  if (adds_shift) {
    replaced &= ~kHoursFields;
    whole.hours.closed_days |= part.hours.closed_days;
    whole.hours.lost_shift |= part.hours.lost_shift;
    whole.hours.notes.rules_set_aside += part.hours.notes.rules_set_aside;
  } else if (stated[Business::kHoursFieldNumber] ||
             (part.hours.by_shift && whole.business.hours().empty())) {
    whole.hours = part.hours;
  }

  const FieldSet others = FieldSet(replaced)
                              .reset(Business::kCategoriesFieldNumber)
                              .reset(Business::kIsRestaurantFieldNumber);
  const bool may_add_category = part.by_category && whole.by_category;
  const bool agree =
      (adds_shift || may_add_category) && AgreeOn(others, whole.business, part.business);
  const bool adds_category = agree && may_add_category;
  const bool was_restaurant = adds_category && whole.business.is_restaurant();
  Clear(adds_category ? others : replaced, whole.business);
  whole.business.MergeFrom(part.business);
  if (was_restaurant) whole.business.set_is_restaurant(true);
  if (adds_category) RemoveRepeatedCategories(whole.business);
  if (stated[Business::kCategoriesFieldNumber]) whole.by_category = part.by_category;

  if (stated[Business::kNameFieldNumber]) whole.doubtful_name = part.doubtful_name;
  if (complete) whole.attributes = {};
  whole.attributes.Merge(part.attributes);
  whole.is_entry |= part.is_entry;
  whole.given |= part.given;
  return replaced.any() && !agree;
}

}  // namespace

void PackedAttributes::Add(absl::string_view name, absl::string_view value) {
  constexpr absl::string_view kEnd("\0", 1);
  absl::StrAppend(&bytes_, name, kEnd, value, kEnd);
}

void PackedAttributes::Merge(const PackedAttributes& later) {
  if (later.bytes_.empty() || later.bytes_ == bytes_) return;
  Business both;
  CopyTo(both);
  later.CopyTo(both);
  bytes_.clear();
  for (const auto& [name, value] : both.attributes()) Add(name, value);
}

void PackedAttributes::CopyTo(Business& business) const {
  for (const char* at = bytes_.data(); at != bytes_.data() + bytes_.size();) {
    const std::string_view name = at;
    const std::string_view value = at + name.size() + 1;
    std::string& kept = (*business.mutable_attributes())[std::string(name)];
    if (!value.empty()) kept = value;
    at += name.size() + value.size() + 2;
  }
}

BusinessPart GatheredBusinesses::Packed::Unpack() const {
  BusinessPart part = {.given = given,
                       .attributes = attributes,
                       .hours = hours,
                       .by_category = by_category,
                       .doubtful_name = doubtful_name,
                       .is_entry = is_entry};
  // Parsing cannot fail, because Add serialised these bytes.
  std::ignore = part.business.ParseFromString(business);
  return part;
}

absl::StatusOr<bool> GatheredBusinesses::Add(const BusinessPart& part) {
  const std::string& id = part.business.business_id();
  const auto found = by_id_.find(id);
  Packed* held = found == by_id_.end() ? nullptr : found->second;
  BusinessPart merged;
  bool replaced = false;
  if (held != nullptr) {
    merged = held->Unpack();
    ASSIGN_OR_RETURN(replaced, Merge(part, merged));
  }
  const BusinessPart& whole = held == nullptr ? part : merged;
  Packed packed = {whole.business.SerializeAsString(),
                   whole.given,
                   whole.attributes,
                   whole.hours,
                   whole.by_category,
                   whole.doubtful_name,
                   whole.is_entry};
  if (packed.size() > kMaxBusinessBytes) {
    return BadInput("the business is larger than the limit of ", kMaxBusinessBytes >> 10, " KB");
  }

  if (held == nullptr) {
    held = by_id_[id] = &businesses_.emplace_back();
    bytes_ += sizeof(Packed) + sizeof(decltype(by_id_)::value_type) + id.size();
  }
  bytes_ = bytes_ + packed.size() - held->size();
  if (bytes_ > kMaxGatheredBytes) {
    return absl::OutOfRangeError(absl::StrCat("an import takes at most ", kMaxGatheredBytes >> 30,
                                              " GB of businesses; split it into several"));
  }
  *held = std::move(packed);
  return replaced;
}

absl::Status GatheredBusinesses::ForEach(
    absl::FunctionRef<absl::Status(BusinessPart whole)> take) const {
  for (const Packed& packed : businesses_) {
    BusinessPart whole = packed.Unpack();
    whole.attributes.CopyTo(whole.business);
    RETURN_IF_ERROR(take(std::move(whole)));
  }
  return absl::OkStatus();
}

}  // namespace maitre
