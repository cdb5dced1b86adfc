#include "engine/evaluation/cities.h"

#include "absl/strings/str_cat.h"
#include "maitre/names.h"

namespace maitre {

std::string CityOf(const v1::Business& business) {
  const bool both = !business.city().empty() && !business.state().empty();
  return absl::StrCat(business.city(), both ? ", " : "", business.state());
}

bool IsIn(const v1::Business& business, absl::string_view city) {
  const auto key = [](absl::string_view name) {
    std::string normal = sdk::NormalName({name.data(), name.size()});
    std::erase(normal, ' ');
    return normal;
  };
  return key(CityOf(business)) == key(city);
}

}  // namespace maitre
