#include "engine/hours/estimator.h"
#include "engine/pipeline/classifier.h"
#include "engine/pipeline/features.h"
#include "engine/records/status.h"

namespace maitre {
namespace {

class Direct : public Estimator {
 public:
  explicit Direct(const Pipeline& pipeline)
      : inputs_(features_.Add(pipeline)), classifier_(*pipeline.learner) {}

  absl::Status Fit(const Examples& examples, const Job& job) override {
    ASSIGN_OR_RETURN(
        const std::vector<Block> blocks,
        features_.Fit({.corpus = examples.corpus, .rows = examples.rows, .labels = &examples.weeks},
                      job.Begin("extracting features", 0, 0.2)));
    return classifier_.Fit(inputs_.From(blocks), examples.weeks, job.Begin("fitting", 0.2, 1));
  }

  absl::StatusOr<Block> Probabilities(const MaitreCorpus& corpus, absl::Span<const MaitreRow> rows,
                                      const Job& job) const override {
    ASSIGN_OR_RETURN(const std::vector<Block> blocks,
                     features_.Apply({.corpus = &corpus, .rows = rows}, job));
    return classifier_.Probabilities(inputs_.From(blocks), job);
  }

  void Transfer(sdk::State& state) override { state(features_, classifier_); }

 private:
  Features features_;
  Features::Selection inputs_;
  Classifier classifier_;
};

}  // namespace

std::unique_ptr<Estimator> DirectEstimator(const Recipe& recipe) {
  return std::make_unique<Direct>(recipe.slot("pipeline").front());
}

}  // namespace maitre
