#include "clients/cli/render/versions.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

std::string Versions(const google::protobuf::RepeatedField<int32_t>& versions) {
  return absl::StrCat(versions.size() == 1 ? "version " : "versions ",
                      absl::StrJoin(versions, ", "));
}

}  // namespace

std::string Render(const v1::AliasMove& move) {
  std::string lines;
  if (const v1::AliasMove::Comparison& by = move.comparison(); move.has_comparison()) {
    lines = absl::StrFormat(
        "Evaluation %d gives version %d the better %s: %.4g against %.4g (%s).\n"
        "The difference is %+.3g (95%% interval %+.3g to %+.3g).\n",
        by.evaluation_id(), move.version(), by.metric(), by.value(), by.previous_value(),
        by.tested_as_stored() ? "as stored" : "its recipe, trained afresh", by.difference(),
        by.low(), by.high());
  }
  absl::StrAppend(&lines, move.name(), "@", move.alias(), " points at version ", move.version());
  if (move.previous_version() != 0 && move.previous_version() != move.version()) {
    absl::StrAppend(&lines, ", in place of ", move.previous_version());
  }
  return lines + ".\n";
}

std::string Render(const v1::PruneModelResponse& pruning) {
  std::string lines =
      pruning.deleted_versions().empty()
          ? absl::StrCat(pruning.name(), " has no version to delete.\n")
          : absl::StrCat(pruning.dry_run() ? "Dry run: would delete " : "Deleted ",
                         Versions(pruning.deleted_versions()), " of ", pruning.name(), " (",
                         Bytes(pruning.freed_bytes()), ").\n");
  if (!pruning.spared_versions().empty()) {
    absl::StrAppend(&lines, "Spared for an alias, a rollback or serving: ",
                    Versions(pruning.spared_versions()), ".\n");
  }
  return lines;
}

}  // namespace maitre::cli
