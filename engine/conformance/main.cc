// maitre-conformance: checks that the components of a plugin keep the ABI's contract.
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "base/status.h"
#include "engine/conformance/conformance.h"

namespace maitre {
namespace {

namespace fs = std::filesystem;

constexpr char kUsage[] = R"(Usage: maitre-conformance PLUGIN.so [STEP...]

Tries each component of a plugin on synthetic data, with its default settings, and lists the
promises that it keeps and breaks. A STEP, such as 'words(ngrams=2)', tries just that.
)";

// The plugin's components, and whichever built-in ones it does not replace.
absl::StatusOr<Registry> LoadBeside(const fs::path& plugin) {
  Registry registry;
  RETURN_IF_ERROR(registry.Add(plugin));
  std::error_code error;
  for (const auto& item : fs::directory_iterator(BuiltInPluginFolder(), error)) {
    if (item.path().filename() != plugin.filename()) RETURN_IF_ERROR(registry.Add(item));
  }
  return registry;
}

// Gives the number of broken promises.
absl::StatusOr<int> Run(const fs::path& plugin, std::vector<std::string> spellings) {
  ASSIGN_OR_RETURN(const Registry registry, LoadBeside(plugin));
  if (spellings.empty()) {
    for (const v1::Component& component : registry.Describe()) {
      if ((*registry.Find(component.name()))->file == plugin) spellings.push_back(component.name());
    }
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<const TrialData> data, TrialData::Make(registry));
  int broken = 0;
  for (const std::string& spelling : spellings) {
    ASSIGN_OR_RETURN(const Step step, Step::Parse(registry, spelling));
    std::cout << spelling << std::endl;
    for (const Finding& finding : CheckConformance(step, *data)) {
      broken += !finding.result.ok();
      std::cout << (finding.result.ok() ? "  ok      " : "  BROKEN  ") << finding.promise
                << (finding.result.ok() ? "" : ": ") << finding.result.message() << "\n";
    }
  }
  return broken;
}

}  // namespace
}  // namespace maitre

int main(int argc, char** argv) {
  if (argc < 2 || argv[1][0] == '-') {
    std::cerr << maitre::kUsage;
    return 2;
  }
  const absl::StatusOr<int> broken = maitre::Run(argv[1], {argv + 2, argv + argc});
  if (!broken.ok()) {
    std::cerr << "maitre-conformance: " << broken.status().message() << "\n";
    return 2;
  }
  return *broken > 0 ? 1 : 0;
}
