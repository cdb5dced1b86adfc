#include "engine/ingest/gathered_businesses.h"

#include <tuple>
#include <utility>
#include <vector>

#include "engine/ingest/bad_input.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

void Clear(FieldSet fields, v1::Business& business) {
  const google::protobuf::Descriptor& type = *v1::Business::descriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    if (fields[type.field(i)->number()]) {
      v1::Business::GetReflection()->ClearField(&business, type.field(i));
    }
  }
}

// Those of the given fields that are not empty. Hours and their unknown days count as one.
FieldSet Filled(const v1::Business& business, FieldSet given) {
  using v1::Business;
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  Business::GetReflection()->ListFields(business, &fields);
  FieldSet filled;
  for (const auto* field : fields) filled.set(field->number());
  if (!business.hours().empty() || !business.unknown_days().empty()) {
    filled.set(Business::kHoursFieldNumber)
        .set(Business::kUnknownDaysFieldNumber)
        .set(Business::kVerdictFieldNumber);
  }
  return filled.set(Business::kClosedForGoodFieldNumber) & given;
}

// Parsing cannot fail, because Add serialised these bytes.
v1::Business Unpack(const std::string& bytes) {
  v1::Business business;
  std::ignore = business.ParseFromString(bytes);
  return business;
}

}  // namespace

absl::StatusOr<bool> GatheredBusinesses::Add(const BusinessPart& part) {
  const std::string& id = part.business.business_id();
  const auto found = by_id_.find(id);
  Packed* packed = found == by_id_.end() ? nullptr : found->second;

  v1::Business whole;
  FieldSet replaced;
  const FieldSet stated = part.given == kAllFields ? kAllFields : Filled(part.business, part.given);
  if (packed != nullptr) {
    whole = Unpack(packed->business);
    if (!part.by_shift || !packed->by_shift) replaced = Filled(whole, packed->given) & stated;
    replaced.reset(v1::Business::kBusinessIdFieldNumber);
    Clear(replaced, whole);
  }
  whole.MergeFrom(part.business);
  std::string bytes = whole.SerializeAsString();
  if (bytes.size() > kMaxBusinessBytes) {
    return BadInput("the business is larger than the limit of ", kMaxBusinessBytes >> 10, " KB");
  }

  if (packed == nullptr) {
    packed = by_id_[id] = &businesses_.emplace_back();
    bytes_ += sizeof(Packed) + sizeof(decltype(by_id_)::value_type) + id.size();
  }
  bytes_ = bytes_ + bytes.size() - packed->business.size();
  if (bytes_ > kMaxGatheredBytes) {
    return absl::OutOfRangeError(absl::StrCat("an import takes at most ", kMaxGatheredBytes >> 30,
                                              " GB of businesses; split it into several"));
  }
  packed->business.swap(bytes);
  packed->given |= part.given;
  if (stated[v1::Business::kHoursFieldNumber]) packed->by_shift = part.by_shift;
  return replaced.any();
}

absl::Status GatheredBusinesses::ForEach(
    absl::FunctionRef<absl::Status(BusinessPart whole)> take) const {
  for (const Packed& packed : businesses_) {
    BusinessPart whole{
        .business = Unpack(packed.business), .given = packed.given, .by_shift = packed.by_shift};
    RETURN_IF_ERROR(take(std::move(whole)));
  }
  return absl::OkStatus();
}

}  // namespace maitre
