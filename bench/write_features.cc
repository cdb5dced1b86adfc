// Writes the feature matrices that an evaluation of hours learns from and tests on, so that another
// library can be given the very same.
//
//   write-features DATA_FOLDER OUT_FOLDER RESTAURANTS PIPELINE...
//
// RESTAURANTS is the recipe setting, and each pipeline has one sparse branch. For PART "training"
// and "test", it writes PART.weeks and, for the i-th pipeline, the compressed rows i.PART.starts,
// i.PART.indices and i.PART.values, as raw uint64, uint32 and float32.
#include "base/status.h"
#include "bench/driver.h"
#include "engine/hours/evaluation/hours_split.h"
#include "engine/hours/training_choice.h"
#include "engine/pipeline/features.h"
#include "engine/presets.h"

namespace maitre {

absl::Status RunDriver(const Registry& registry, absl::Span<const std::string> words) {
  if (words.size() < 4)
    return absl::InvalidArgumentError("write-features DATA OUT RESTAURANTS PIPELINE...");
  const std::filesystem::path out = words[1];
  const absl::Span<const std::string> pipelines = words.subspan(3);
  ASSIGN_OR_RETURN(const Snapshot snapshot, ReadFolder(words[0]));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> listed, ListedRestaurants(snapshot));
  const Corpus corpus(snapshot, listed);
  ASSIGN_OR_RETURN(const HoursSplit split,
                   HoursSplit::By({}, false, Examples::Of(snapshot, listed, corpus), nullptr));
  WriteArray(out / "test.weeks", split.test.weeks.values.values);
  for (size_t i = 0; i < pipelines.size(); ++i) {
    v1::Candidate candidate;
    candidate.set_pipeline(pipelines[i]);
    (*candidate.mutable_settings())[kRestaurants.name] = words[2];
    ASSIGN_OR_RETURN(const Recipe recipe, RecipeOf(registry, v1::HOURS, candidate));
    ASSIGN_OR_RETURN(const Examples training, ChooseTraining(recipe, split.pool));
    Features features;
    const size_t node = features.Add(recipe.slot("pipeline").front()).nodes.front();
    const Job job = {.parallel = true};
    ASSIGN_OR_RETURN(
        const std::vector<Block> seen,
        features.Fit({.corpus = training.corpus, .rows = training.rows, .labels = &training.weeks},
                     job));
    ASSIGN_OR_RETURN(const std::vector<Block> unseen,
                     features.Apply({.corpus = split.test.corpus, .rows = split.test.rows}, job));
    WriteArray(out / "training.weeks", training.weeks.values.values);
    WriteBlock(out / absl::StrCat(i, ".training"), seen[node]);
    WriteBlock(out / absl::StrCat(i, ".test"), unseen[node]);
  }
  return absl::OkStatus();
}

}  // namespace maitre
