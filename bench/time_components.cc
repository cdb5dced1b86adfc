// Times each built-in component on a tenth of a folder's restaurants and on all of them.
//
//   time-components DATA_FOLDER [PIPELINE...]
//
// It prints a table of the wall time to fit and to apply the last step of each pipeline, which has
// one branch. A classifier learns the 168 hours and is applied to its training rows. A scorer is
// applied to the whole catalogue for one user.
#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "bench/driver.h"
#include "engine/hours/examples.h"
#include "engine/pipeline/instance.h"
#include "engine/pipeline/pipeline.h"
#include "engine/taste/history/histories.h"
#include "engine/text/corpus.h"

namespace maitre {
namespace {

constexpr size_t kUsersScored = 100;

std::vector<std::string> BuiltInPipelines() {
  const std::string tfidf = "words > tfidf";
  const std::string topics = tfidf + " > lsi";
  std::vector<std::string> all = {"words",
                                  "words(ngrams=2)",
                                  "sentiment",
                                  "time_pairs",
                                  "time_rules",
                                  "occasions",
                                  "metadata",
                                  "chain",
                                  "area",
                                  tfidf,
                                  tfidf + " > chi2",
                                  topics,
                                  "words > lda",
                                  topics + " > unit",
                                  topics + " > whiten",
                                  tfidf + " > strongest",
                                  "time_rules > by_hour"};
  for (const char* name : {"logistic", "ridge", "kernel_ridge", "linear_svm", "svm", "perceptron",
                           "naive_bayes", "knn", "forest"}) {
    all.push_back(tfidf + " | " + name);
  }
  for (const char* name : {"network", "xgboost"}) all.push_back(topics + " | " + name);
  for (const char* name : {"profile_ridge", "similar", "standing"})
    all.push_back(topics + " > unit | " + name);
  all.insert(all.end(), {"chain | group_mean", "chain | same_group", "area | nearby", "bias",
                         "restaurant_mean", "neighbours", "covisits", "era", "companions"});
  return all;
}

std::string Spell(double seconds) {
  return seconds < 1e-3 ? absl::StrFormat("%.0f µs", 1e6 * seconds)
         : seconds < 1  ? absl::StrFormat("%.0f ms", 1e3 * seconds)
                        : absl::StrFormat("%.1f s", seconds);
}

// Some restaurants that list hours, with their ratings.
class Sample {
 public:
  Sample(const Snapshot& snapshot, absl::Span<const uint32_t> restaurants)
      : corpus_(snapshot, restaurants),
        examples_(Examples::Of(snapshot, restaurants, corpus_)),
        histories_(Histories::Of(snapshot, restaurants)) {}

  // Two cells of the table.
  absl::StatusOr<std::string> Time(const Pipeline& pipeline) {
    std::vector<Step> steps =
        pipeline.branches.empty() ? std::vector<Step>() : pipeline.branches[0];
    if (pipeline.learner) steps.push_back(*pipeline.learner);
    ASSIGN_OR_RETURN(const std::vector<MaitreBlock> blocks,
                     OutputOf(absl::MakeSpan(steps).first(steps.size() - 1)));
    const uint32_t kind = steps.back().component->kind;
    Input input = InputFor(kind, blocks);
    Instance instance(steps.back());
    Block output;
    const Stopwatch fitting;
    const absl::Status fitted =
        instance.Fit(input, kJob, kind < MAITRE_CLASSIFIER ? &output : nullptr);
    if (absl::IsInvalidArgument(fitted)) return "refused | ";
    RETURN_IF_ERROR(fitted);
    const std::string fit = Spell(fitting.Seconds());

    const size_t calls = kind == MAITRE_SCORER ? kUsersScored : 1;
    const Stopwatch applying;
    for (size_t i = 0; i < calls; ++i) {
      if (kind == MAITRE_SCORER) input.ratings = histories_.RatingsOf(i % histories_.users.size());
      RETURN_IF_ERROR(instance.Apply(input, kJob).status());
    }
    return fit + " | " + Spell(applying.Seconds() / calls);
  }

 private:
  inline static const Job kJob = {.parallel = true};

  Input InputFor(uint32_t kind, absl::Span<const MaitreBlock> blocks) const {
    if (kind == MAITRE_EXTRACTOR) return {.corpus = examples_.corpus, .rows = examples_.rows};
    if (kind != MAITRE_SCORER) return {.blocks = blocks, .labels = &examples_.weeks};
    return {.blocks = blocks,
            .ratings = histories_.ratings,
            .restaurant_count = static_cast<uint32_t>(examples_.size())};
  }

  // One block, or none for no steps. Pipelines that start alike share it.
  absl::StatusOr<std::vector<MaitreBlock>> OutputOf(absl::Span<const Step> steps) {
    std::vector<MaitreBlock> blocks;
    std::string spelling;
    for (const Step& step : steps) {
      const auto [output, is_new] = outputs_.try_emplace(spelling += step.Spelling());
      if (is_new) {
        RETURN_IF_ERROR(
            Instance(step).Fit(InputFor(step.component->kind, blocks), kJob, &output->second));
      }
      blocks = {output->second.View()};
    }
    return blocks;
  }

  Corpus corpus_;
  Examples examples_;
  Histories histories_;
  std::map<std::string, Block> outputs_;
};

}  // namespace

absl::Status RunDriver(const Registry& registry, absl::Span<const std::string> words) {
  if (words.empty()) return absl::InvalidArgumentError("time-components DATA [PIPELINE...]");
  ASSIGN_OR_RETURN(const Snapshot snapshot, ReadFolder(words[0]));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> listed, ListedRestaurants(snapshot));
  Sample tenth(snapshot, absl::MakeSpan(listed).first(listed.size() / 10));
  Sample all(snapshot, listed);
  std::cout << absl::StrFormat("| Pipeline | Fit %d | Apply | Fit %d | Apply |\n",
                               listed.size() / 10, listed.size())
            << "| --- | --- | --- | --- | --- |\n";
  for (const std::string& spelling :
       words.size() > 1 ? std::vector(words.begin() + 1, words.end()) : BuiltInPipelines()) {
    v1::Pipeline asked;
    asked.set_spelling(spelling);
    ASSIGN_OR_RETURN(const Pipeline pipeline, Pipeline::Check(registry, asked));
    ASSIGN_OR_RETURN(const std::string few, tenth.Time(pipeline));
    ASSIGN_OR_RETURN(const std::string many, all.Time(pipeline));
    std::cout << "| `" << absl::StrReplaceAll(spelling, {{"|", "\\|"}}) << "` | " << few << " | "
              << many << " |\n"
              << std::flush;
  }
  return absl::OkStatus();
}

}  // namespace maitre
