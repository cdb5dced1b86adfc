#include "clients/cli/render/removals.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

bool PrunesNothing(const v1::RetentionPolicy& policy) {
  return policy.revisions() == 0 && policy.versions() == 0 && policy.operations() == 0;
}

// "30d" or "1h30m", as --keep-for takes it.
std::string KeepFor(const v1::RetentionPolicy& policy) {
  constexpr int64_t kSecondsPerDay = int64_t{24} * 60 * 60;
  const int64_t seconds = policy.keep_for().seconds();
  if (seconds > 0 && seconds % kSecondsPerDay == 0)
    return absl::StrCat(seconds / kSecondsPerDay, "d");
  return absl::FormatDuration(absl::Seconds(seconds));
}

std::string Newest(int32_t count, absl::string_view of_what) {
  return count == 0 ? "all" : absl::StrCat("the newest ", Count(count), of_what);
}

// "nothing", or a count with its noun.
std::string CountOrNothing(int64_t count, absl::string_view noun) {
  return count == 0 ? "nothing" : Count(count, noun);
}

std::string Render(const v1::PruneResponse::OfModel& model, absl::string_view verb) {
  std::string line = absl::StrCat("Model ", model.name(), ": ", verb, " ",
                                  CountOrNothing(model.deleted_versions_size(), "version"));
  if (!model.deleted_versions().empty()) {
    absl::StrAppend(&line, " (", absl::StrJoin(model.deleted_versions(), ", "), "; ",
                    Bytes(model.freed_bytes()), ")");
  }
  if (!model.spared_versions().empty()) {
    absl::StrAppend(&line,
                    ". Spared as needed or recent: ", absl::StrJoin(model.spared_versions(), ", "));
  }
  return line + ".\n";
}

std::string Render(const v1::PruneResponse::OfDataset& dataset, absl::string_view verb,
                   const v1::RetentionPolicy& policy) {
  std::string lines = absl::StrCat("Dataset ", dataset.name(), ": ", verb, " ");
  if (dataset.records_deleted() > 0) {
    absl::StrAppend(&lines, Count(dataset.revisions_pruned(), "revision"), " and ",
                    Count(dataset.records_deleted(), "old record"), ".\n");
  } else {
    absl::StrAppend(&lines, CountOrNothing(dataset.revisions_pruned(), "revision"), ".\n");
  }
  if (!dataset.spared_revisions().empty()) {
    absl::StrAppend(&lines, "  Revisions spared for a model or an operation: ",
                    absl::StrJoin(dataset.spared_revisions(), ", "), ".\n");
  }
  if (dataset.recent_revisions() > 0) {
    absl::StrAppend(&lines, "  Spared for now by --keep-for ", KeepFor(policy), ": ",
                    Count(dataset.recent_revisions(), "revision"), ".\n");
  }
  if (dataset.interrupted())
    lines += "  It stopped early, because an import is merging. Prune again after that.\n";
  return lines;
}

}  // namespace

std::string Render(const v1::TakeDownReviewsResponse& takedown) {
  std::string text = takedown.reviews_taken_down() == 0
                         ? "This was taken down earlier"
                         : absl::StrCat("Deleted ", Count(takedown.reviews_taken_down(), "review"),
                                        " from every revision");
  absl::StrAppend(&text, ". Later writes to ", takedown.dataset(),
                  " will leave out the same id and the same text.\n");
  if (!takedown.models_to_retrain().empty()) {
    absl::StrAppend(&text, "These models hold no text, but may hold single words of it: ",
                    absl::StrJoin(takedown.models_to_retrain(), ", "), ".\n");
  }
  for (const int id : takedown.trainings_restarted())
    absl::StrAppend(&text, "Operation ", id, " was training on it, and has started again.\n");
  for (const int id : takedown.trainings_to_repeat())
    absl::StrAppend(&text, "Operation ", id, " is training on it, and goes on.\n");
  return text;
}

std::string Render(const v1::RetentionPolicy& policy) {
  if (PrunesNothing(policy))
    return "Nothing is pruned. To change that, see: maitre retention set --help\n";
  return RenderFacts(
      {{"Revisions kept", Newest(policy.revisions(), " of each dataset")},
       {"Versions kept", Newest(policy.versions(), " of each model")},
       {"Operations kept", Newest(policy.operations(), " that are finished")},
       {"Also kept", "what aliases, models and unfinished operations need"},
       {"Keep for", KeepFor(policy) + " after being replaced, whatever the counts"}});
}

std::string Render(const v1::PruneResponse& pruning) {
  if (PrunesNothing(pruning.policy())) return Render(pruning.policy());
  const absl::string_view verb = pruning.dry_run() ? "would delete" : "deleted";
  std::string lines;
  for (const auto& model : pruning.models()) lines += Render(model, verb);
  for (const auto& dataset : pruning.datasets()) lines += Render(dataset, verb, pruning.policy());
  if (pruning.operations_deleted() > 0)
    absl::StrAppend(&lines, "Operations: ", verb, " ", Count(pruning.operations_deleted()), ".\n");
  if (lines.empty()) return "There is nothing to prune.\n";
  return pruning.dry_run() ? lines + "Dry run: nothing was deleted.\n" : lines;
}

}  // namespace maitre::cli
