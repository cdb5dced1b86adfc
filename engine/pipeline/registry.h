#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "maitre/v1/recipe.pb.h"

struct MaitreComponent;
struct MaitrePlugin;

namespace maitre {

// Where the plugins that ship with the running program are.
std::filesystem::path BuiltInPluginFolder();

// The components of the loaded plugins, by name. Plugins are never unloaded, so a component
// outlives every registry. Safe to read from many threads.
class Registry {
 public:
  struct Entry {
    const MaitreComponent* component;
    const MaitrePlugin* plugin;
    std::filesystem::path file;
  };

  // Loads every *.so in the folders. A missing folder, a library that is no plugin, another ABI
  // version or a name used twice is an error that names the files.
  static absl::StatusOr<Registry> Load(absl::Span<const std::filesystem::path> folders);

  // Adds all the components of one plugin, or none.
  absl::Status Add(const std::filesystem::path& file);

  // INVALID_ARGUMENT, with the known names, if there is no such component.
  absl::StatusOr<const Entry*> Find(absl::string_view name) const;

  // Describes all components, sorted by kind and then by name.
  std::vector<v1::Component> Describe() const;

 private:
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace maitre
