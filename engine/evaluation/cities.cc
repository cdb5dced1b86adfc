#include "engine/evaluation/cities.h"

#include "absl/strings/str_cat.h"
#include "maitre/names.h"

namespace maitre {
namespace {

std::string KeyOf(absl::string_view name) {
  std::string normal = sdk::NormalName({name.data(), name.size()});
  std::erase(normal, ' ');
  return normal;
}

}  // namespace

std::string CityOf(const v1::Business& business) {
  const bool both = !business.city().empty() && !business.state().empty();
  return absl::StrCat(business.city(), both ? ", " : "", business.state());
}

bool IsIn(const v1::Business& business, absl::string_view city) {
  return KeyOf(CityOf(business)) == KeyOf(city);
}

bool IsInRegion(const v1::Business& business, absl::string_view region) {
  const std::string key = KeyOf(region);
  return !key.empty() && (key == KeyOf(business.city()) || key == KeyOf(business.state()) ||
                          key == KeyOf(CityOf(business)));
}

}  // namespace maitre
