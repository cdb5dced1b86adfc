#include "base/status.h"
#include "engine/hours/recipes/estimator.h"
#include "engine/pipeline/classifier.h"
#include "engine/pipeline/features.h"

namespace maitre {
namespace {

class Direct : public Estimator {
 public:
  Direct(const Recipe& recipe, const Pipeline& pipeline)
      : inputs_(features_.Add(pipeline)),
        classifier_(*pipeline.learner),
        closed_weight_(recipe.setting("false_open_weight").number) {
    const Step& learner = *pipeline.learner;
    const bool own = recipe.setting("decision").text == "own" && learner.can(MAITRE_GIVES_MARGINS);
    calibrates_ = !own && !learner.can(MAITRE_GIVES_PROBABILITIES);
    learns_weights_ = !calibrates_ && learner.can(MAITRE_TAKES_WEIGHTS);
  }

  absl::Status Fit(const Examples& examples, const Job& job) override {
    ASSIGN_OR_RETURN(
        const std::vector<Block> blocks,
        features_.Fit({.corpus = examples.corpus, .rows = examples.rows, .labels = &examples.weeks},
                      job.Begin("extracting features", 0, 0.2)));
    examples.release_corpus();
    Labels labels = examples.weeks;
    if (closed_weight_ != 1 && learns_weights_) {
      for (const float open : labels.values.values)
        labels.weights.push_back(open == 0 ? closed_weight_ : 1);
    }
    const Job fitting = job.Begin("fitting", 0.2, 1);
    return calibrates_ ? classifier_.Fit(inputs_.From(blocks), labels, fitting)
                       : classifier_.FitUncalibrated(inputs_.From(blocks), labels, fitting);
  }

  absl::StatusOr<Block> Probabilities(const MaitreCorpus& corpus, absl::Span<const MaitreRow> rows,
                                      const Job& job) const override {
    ASSIGN_OR_RETURN(const std::vector<Block> blocks,
                     features_.Apply({.corpus = &corpus, .rows = rows}, job));
    ASSIGN_OR_RETURN(Block probabilities, classifier_.Probabilities(inputs_.From(blocks), job));
    if (closed_weight_ == 1 || learns_weights_) return probabilities;
    // The classifier was not given the weight of closed hours, so it is applied to the odds here.
    for (float& open : probabilities.values) open /= open + closed_weight_ * (1 - open);
    return probabilities;
  }

  void Transfer(sdk::State& state) override { state(features_, classifier_); }

 private:
  Features features_;
  Features::Selection inputs_;
  Classifier classifier_;
  float closed_weight_;
  bool calibrates_;
  bool learns_weights_;
};

}  // namespace

std::unique_ptr<Estimator> DirectEstimator(const Recipe& recipe) {
  return std::make_unique<Direct>(recipe, recipe.slot("pipeline").front());
}

}  // namespace maitre
