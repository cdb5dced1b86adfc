#include "engine/pipeline/registry.h"

#include <dlfcn.h>

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "engine/pipeline/parameter.h"
#include "engine/pipeline/spelling.h"
#include "maitre/abi.h"

namespace maitre {
namespace {

absl::StatusOr<const MaitrePlugin*> Open(const std::filesystem::path& file) {
  void* library = dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return absl::FailedPreconditionError(dlerror());
  const auto entry = reinterpret_cast<decltype(&maitre_plugin)>(dlsym(library, "maitre_plugin"));
  const MaitrePlugin* plugin = entry != nullptr ? entry() : nullptr;
  if (plugin == nullptr)
    return absl::FailedPreconditionError("it is no plugin: it exports no maitre_plugin()");
  if (plugin->abi_version != MAITRE_ABI_VERSION || plugin->struct_size < sizeof(MaitrePlugin)) {
    return absl::FailedPreconditionError(absl::StrCat(
        "it was built for plugin ABI ", plugin->abi_version, ", and this server has ABI ",
        MAITRE_ABI_VERSION, "; rebuild it with this server's SDK"));
  }
  if (plugin->name == nullptr || plugin->version == nullptr) {
    return absl::FailedPreconditionError("it gives no name and version");
  }
  return plugin;
}

absl::Status Check(const MaitreComponent& component) {
  const bool complete =
      component.struct_size >= sizeof(MaitreComponent) && component.name != nullptr &&
      component.help != nullptr && component.fit != nullptr && component.load != nullptr &&
      component.destroy != nullptr && component.apply != nullptr && component.save != nullptr &&
      MAITRE_EXTRACTOR <= component.kind && component.kind <= MAITRE_SCORER;
  if (!complete)
    return absl::FailedPreconditionError("a component lacks a name, help, a kind or a function");
  if (!IsPipelineName(component.name)) {
    return absl::FailedPreconditionError(
        absl::StrCat("the name \"", component.name, "\" must be lower-case letters, digits and _"));
  }
  for (const MaitreParameter& parameter : ParametersOf(component)) {
    RETURN_IF_ERROR(At(component.name, CheckDeclaration(parameter)));
  }
  return absl::OkStatus();
}

}  // namespace

std::filesystem::path BuiltInPluginFolder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() /
         MAITRE_PLUGIN_DIR;
}

absl::StatusOr<Registry> Registry::Load(absl::Span<const std::filesystem::path> folders) {
  Registry registry;
  std::set<std::filesystem::path> files;
  for (const std::filesystem::path& folder : folders) {
    std::error_code error;
    for (const auto& item : std::filesystem::directory_iterator(folder, error)) {
      if (item.path().extension() == ".so")
        files.insert(std::filesystem::weakly_canonical(item, error));
    }
    if (error) {
      return absl::FailedPreconditionError(
          absl::StrCat("cannot read the plugin folder ", folder.string(), ": ", error.message()));
    }
  }
  for (const std::filesystem::path& file : files) RETURN_IF_ERROR(registry.Add(file));
  return registry;
}

absl::Status Registry::Add(const std::filesystem::path& file) {
  const std::string where = "cannot load " + file.string();
  const absl::StatusOr<const MaitrePlugin*> plugin = Open(file);
  RETURN_IF_ERROR(At(where, plugin.status()));
  auto entries = entries_;
  for (const MaitreComponent* component :
       absl::MakeSpan((*plugin)->components, (*plugin)->component_count)) {
    RETURN_IF_ERROR(At(where, Check(*component)));
    const auto [other, is_new] =
        entries.try_emplace(component->name, Entry{component, *plugin, file});
    if (!is_new) {
      return absl::FailedPreconditionError(
          absl::StrCat(where, ": \"", component->name, "\" is also provided by ",
                       other->second.file.string(), "; rename or remove one"));
    }
  }
  entries_ = std::move(entries);
  return absl::OkStatus();
}

absl::StatusOr<const Registry::Entry*> Registry::Find(absl::string_view name) const {
  if (const auto found = entries_.find(name); found != entries_.end()) return &found->second;
  const auto name_of = [](std::string* out, const auto& entry) { out->append(entry.first); };
  return absl::InvalidArgumentError(absl::StrCat("no plugin provides \"", name,
                                                 "\"; the known components are ",
                                                 absl::StrJoin(entries_, ", ", name_of)));
}

std::vector<v1::Component> Registry::Describe() const {
  static_assert(int{v1::Component::EXTRACTOR} == MAITRE_EXTRACTOR &&
                int{v1::Component::SCORER} == MAITRE_SCORER);
  std::vector<v1::Component> described;
  for (const auto& [name, entry] : entries_) {
    v1::Component& component = described.emplace_back();
    component.set_name(name);
    component.set_kind(static_cast<v1::Component::Kind>(entry.component->kind));
    component.set_help(entry.component->help);
    component.set_plugin(entry.plugin->name);
    component.set_plugin_version(entry.plugin->version);
    for (const MaitreParameter& declared : ParametersOf(*entry.component)) {
      v1::Component::Parameter& parameter = *component.add_parameters();
      parameter.set_name(declared.name);
      parameter.set_allowed(AllowedValues(declared));
      parameter.set_default_value(declared.default_value);
      parameter.set_help(declared.help);
    }
  }
  std::ranges::stable_sort(described, {}, &v1::Component::kind);
  return described;
}

}  // namespace maitre
