#include "server/http/assets.h"

#include <utility>

namespace maitre {
namespace {

// Each included file is one string literal, made by cmake/Embed.cmake.
constexpr char kPage[] =
#include "index.html.inc"
    ;
constexpr char kScript[] =
#include "dashboard.js.inc"
    ;
constexpr char kStyles[] =
#include "dashboard.css.inc"
    ;
constexpr char kIcon[] =
#include "icon.svg.inc"
    ;

constexpr std::pair<absl::string_view, Asset> kAssets[] = {
    {"/", {"text/html; charset=utf-8", {kPage, sizeof kPage - 1}}},
    {"/dashboard.js", {"text/javascript; charset=utf-8", {kScript, sizeof kScript - 1}}},
    {"/dashboard.css", {"text/css; charset=utf-8", {kStyles, sizeof kStyles - 1}}},
    {"/icon.svg", {"image/svg+xml", {kIcon, sizeof kIcon - 1}}},
};

}  // namespace

std::optional<Asset> FindAsset(absl::string_view path) {
  for (const auto& [known, asset] : kAssets) {
    if (known == path) return asset;
  }
  return std::nullopt;
}

}  // namespace maitre
