#include "engine/conformance/conformance.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <future>

#include "base/status.h"
#include "engine/evaluation/metrics.h"
#include "engine/pipeline/classifier.h"
#include "engine/pipeline/instance.h"
#include "maitre/views.h"

namespace maitre {
namespace {

const Job kSerial = {.seed = 7};
const Job kParallel = {.seed = 7, .parallel = true};

absl::Status Expect(bool holds, absl::string_view otherwise) {
  return holds ? absl::OkStatus() : absl::InternalError(otherwise);
}

absl::Status ExpectSame(const absl::StatusOr<Block>& got, const Block& wanted) {
  RETURN_IF_ERROR(got.status());
  return Expect(*got == wanted, "the results differ");
}

Block RowsOf(const Block& block, absl::Span<const uint32_t> rows) {
  Block part = {.rows = static_cast<uint32_t>(rows.size()), .columns = block.columns};
  if (!block.dense()) part.starts = {0};
  for (const uint32_t row : rows) {
    const sdk::BlockRow entries = sdk::RowOf(block.View(), row);
    part.values.insert(part.values.end(), entries.values, entries.values + entries.size);
    if (block.dense()) continue;
    part.indices.insert(part.indices.end(), entries.indices, entries.indices + entries.size);
    part.starts.push_back(part.values.size());
  }
  return part;
}

// How well one output's scores order its labels.
double AucOf(const Block& scores, const Labels& labels, size_t output) {
  std::vector<Outcome> outcomes;
  for (uint32_t row = 0; row < scores.rows; ++row) {
    outcomes.push_back({row, scores.Row(row)[output], labels.values.Row(row)[output] == 1});
  }
  return Auc(outcomes).value_or(0.5);
}

// One component on one kind of input. Each check is a method.
class Trial {
 public:
  Trial(const Step& step, const TrialData& data, const Block* features)
      : step_(step), kind_(step.component->kind), data_(data), features_(features), fitted_(step) {
    if (features != nullptr) blocks_ = {features->View()};
    // The later half of the rows, backwards.
    for (uint32_t row = data.labels.rows() - 1; row >= data.labels.rows() / 2; --row)
      some_.push_back(row);
    const auto fewer_ratings = [](const auto& a, const auto& b) {
      return a.rating_count < b.rating_count;
    };
    const auto& users = data.histories.users;
    history_ =
        data.histories.RatingsOf(std::ranges::max_element(users, fewer_ratings) - users.begin());
  }

  absl::Status Fits() {
    RETURN_IF_ERROR(Fit(fitted_, ToFit(), kSerial, &training_output_));
    ASSIGN_OR_RETURN(result_, fitted_.Apply(ToApply(), kSerial));
    for (uint32_t i = 0; i < (kind_ == MAITRE_SCORER ? result_.rows : result_.columns); ++i) {
      RETURN_IF_ERROR(fitted_.Describe(i).status());
    }
    return absl::OkStatus();
  }

  absl::Status FitAgreesWithApply() const { return ExpectSame(training_output_, result_); }

  absl::Status IgnoresThreads() const {
    Instance other(step_);
    Block output;
    RETURN_IF_ERROR(Fit(other, ToFit(), kParallel, &output));
    RETURN_IF_ERROR(ExpectSame(output, training_output_));
    return ExpectSame(other.Apply(ToApply(), kParallel), result_);
  }

  absl::Status IsThreadSafe() const {
    std::vector<std::future<absl::Status>> runs(8);
    for (auto& run : runs) {
      run = std::async(std::launch::async,
                       [&] { return ExpectSame(fitted_.Apply(ToApply(), kSerial), result_); });
    }
    for (auto& run : runs) RETURN_IF_ERROR(run.get());
    return absl::OkStatus();
  }

  absl::Status Reloads() const try {
    std::string saved;
    sdk::State writer([&](std::string_view bytes) { saved += bytes; });
    writer(fitted_);
    Instance loaded(step_);
    sdk::State{std::string_view(saved)}(loaded);
    return ExpectSame(loaded.Apply(ToApply(), kSerial), result_);
  } catch (const TransferError& error) {
    return error.status;
  }

  absl::Status TreatsRowsAlone() const {
    std::vector<MaitreRow> rows;
    for (const uint32_t row : some_) rows.push_back(data_.corpus->rows()[row]);
    const std::vector<MaitreBlock> view = SelectRows(blocks_, some_);
    Input input = ToApply();
    if (kind_ == MAITRE_EXTRACTOR) input.rows = rows;
    input.blocks = view;
    return ExpectSame(fitted_.Apply(input, kSerial), RowsOf(result_, some_));
  }

  // In a corpus of fewer restaurants, every word, attribute and review has another id.
  absl::Status KeepsNoIds() const {
    std::vector<uint32_t> businesses;
    std::vector<MaitreRow> rows;
    for (const uint32_t row : some_) {
      businesses.push_back(data_.businesses[row]);
      rows.push_back(data_.corpus->rows()[row]);
    }
    const Corpus other(data_.snapshot, businesses, data_.hidden);
    const Labels labels = data_.labels.Select(some_);
    const Input there = {.corpus = &other.view(), .rows = other.rows(), .labels = &labels};
    RETURN_IF_ERROR(ExpectSame(fitted_.Apply(there, kSerial), RowsOf(result_, some_)));

    Block of_rows;
    Block of_corpus;
    RETURN_IF_ERROR(Instance(step_).Fit(
        {.corpus = &data_.corpus->view(), .rows = rows, .labels = &labels}, kSerial, &of_rows));
    RETURN_IF_ERROR(Instance(step_).Fit(there, kSerial, &of_corpus));
    return Expect(of_rows == of_corpus, "a fit depends on reviews outside its rows");
  }

  absl::Status NeedsNoRawText() const {
    if (!step_.can(MAITRE_IGNORES_RAW_TEXT)) return absl::OkStatus();
    Corpus bare(data_.snapshot, data_.businesses, data_.hidden);
    bare.ForgetText();
    Block output;
    RETURN_IF_ERROR(Instance(step_).Fit(
        {.corpus = &bare.view(), .rows = bare.rows(), .labels = &data_.labels}, kSerial, &output));
    return ExpectSame(output, result_);
  }

  // The fields beyond the older struct's end stay valid, so reading them shows and does not crash.
  absl::Status HeedsTheSizeOfTheCorpus() const {
    MaitreCorpus older = data_.corpus->view();
    older.struct_size = offsetof(MaitreCorpus, attributes);
    const std::vector<MaitreAttributeList> empty_lists(older.restaurant_count);
    MaitreCorpus bare = data_.corpus->view();
    bare.attribute_lists = empty_lists.data();
    ASSIGN_OR_RETURN(const Block wanted,
                     fitted_.Apply({.corpus = &bare, .rows = data_.corpus->rows()}, kSerial));
    return ExpectSame(fitted_.Apply({.corpus = &older, .rows = data_.corpus->rows()}, kSerial),
                      wanted);
  }

  absl::Status KeepsProbabilitiesInRange() const {
    const bool in_range =
        std::ranges::all_of(result_.values, [](float p) { return 0 <= p && p <= 1; });
    return Expect(in_range || !step_.can(MAITRE_GIVES_PROBABILITIES),
                  "a probability is outside 0 to 1");
  }

  absl::Status Learns() const {
    ASSIGN_OR_RETURN(const Block scores,
                     Classifier(step_).FitOutOfFold(blocks_, data_.labels, kSerial));
    const double auc = AucOf(scores, data_.labels, 0);
    return Expect(auc > 0.65, absl::StrCat("its out-of-fold AUC is only ", auc));
  }

  absl::Status LeaksNoLabels() const {
    Labels noise = data_.labels;
    for (size_t i = 0; i < noise.values.values.size(); ++i)
      noise.values.values[i] = sdk::Combine(1, i) % 2;
    ASSIGN_OR_RETURN(const Block scores, Classifier(step_).FitOutOfFold(blocks_, noise, kSerial));
    const double auc =
        (AucOf(scores, noise, 0) + AucOf(scores, noise, 1) + AucOf(scores, noise, 2)) / 3;
    return Expect(auc < 0.6, absl::StrCat("it predicts coin tosses with an AUC of ", auc));
  }

  absl::Status TakesOddLabels() const {
    Labels odd = data_.labels;
    Labels classes = {Block::Dense(odd.rows(), 3)};
    for (size_t row = 0; row < odd.rows(); ++row) {
      classes.values.Row(row)[classes.classes.emplace_back(odd.values.Row(row)[0])] = 1;
      if (row % 3 == 0) odd.values.Row(row)[0] = NAN;
      odd.values.Row(row)[1] = 1;
      odd.values.Row(row)[2] = NAN;
    }
    for (const Labels* labels : {&odd, &classes}) {
      Instance instance(step_);
      RETURN_IF_ERROR(instance.Fit({.blocks = blocks_, .labels = labels}, kSerial));
      RETURN_IF_ERROR(instance.Apply(ToApply(), kSerial).status());
    }
    return absl::OkStatus();
  }

  absl::Status HeedsWeights() const {
    if (!step_.can(MAITRE_TAKES_WEIGHTS)) return absl::OkStatus();
    Labels weighted = data_.labels;
    for (const float label : weighted.values.values)
      weighted.weights.push_back(label == 1 ? 1 : 10);
    Instance instance(step_);
    RETURN_IF_ERROR(instance.Fit({.blocks = blocks_, .labels = &weighted}, kSerial));
    ASSIGN_OR_RETURN(const Block scores, instance.Apply(ToApply(), kSerial));
    // Margins have no bound, and a few large ones could outweigh the rest.
    const auto sum = [](const Block& block) {
      double total = 0;
      for (const float score : block.values) total += std::clamp(score, -1.0F, 1.0F);
      return total;
    };
    return Expect(sum(scores) < sum(result_), "heavier zeros do not lower its scores");
  }

  absl::Status TreatsCandidatesAlone() const {
    Input input = ToApply();
    input.candidates = some_;
    Block wanted = {.rows = result_.rows, .columns = static_cast<uint32_t>(some_.size())};
    for (size_t signal = 0; signal < result_.rows; ++signal) {
      for (const uint32_t candidate : some_)
        wanted.values.push_back(result_.Row(signal)[candidate]);
    }
    return ExpectSame(fitted_.Apply(input, kSerial), wanted);
  }

  absl::Status TakesNewcomers() const {
    Block grown = features_ != nullptr ? *features_ : Block();
    grown.Append(Block(grown));
    const MaitreBlock view = grown.View();
    Input input = {.blocks = {&view, blocks_.size()},
                   .restaurant_count = 2 * ToApply().restaurant_count};
    RETURN_IF_ERROR(fitted_.Apply(input, kSerial).status());
    const MaitreRating of_new_restaurant = {0, input.restaurant_count - 2, 5};
    input.ratings = {&of_new_restaurant, 1};
    ASSIGN_OR_RETURN(const Block scores, fitted_.Apply(input, kSerial));
    return Expect(scores.rows == result_.rows, "its number of signals changes");
  }

 private:
  absl::Status Fit(Instance& instance, const Input& input, const Job& job, Block* output) const {
    return instance.Fit(input, job, kind_ == MAITRE_SCORER ? nullptr : output);
  }

  Input ToApply() const {
    if (kind_ == MAITRE_EXTRACTOR)
      return {.corpus = &data_.corpus->view(), .rows = data_.corpus->rows()};
    if (kind_ != MAITRE_SCORER) return {.blocks = blocks_};
    return {.blocks = blocks_, .ratings = history_, .restaurant_count = data_.labels.values.rows};
  }

  Input ToFit() const {
    Input input = ToApply();
    if (kind_ == MAITRE_SCORER) {
      input.ratings = data_.histories.ratings;
    } else {
      input.labels = &data_.labels;
    }
    return input;
  }

  const Step& step_;
  const uint32_t kind_;
  const TrialData& data_;
  const Block* features_;
  std::vector<MaitreBlock> blocks_;
  std::vector<uint32_t> some_;
  absl::Span<const MaitreRating> history_;
  mutable Instance fitted_;  // Saving takes a reference that it does not write through.
  Block training_output_;
  Block result_;
};

struct Promise {
  uint32_t kinds;  // A bit for each kind of component that it applies to.
  const char* text;
  absl::Status (Trial::*check)() const;
  bool on_any_input = false;  // Whether one input is enough, or it must hold on every input.
};

constexpr uint32_t kExtractors = 1 << MAITRE_EXTRACTOR;
constexpr uint32_t kFeatures = kExtractors | 1 << MAITRE_TRANSFORM;
constexpr uint32_t kClassifiers = 1 << MAITRE_CLASSIFIER;
constexpr uint32_t kScorers = 1 << MAITRE_SCORER;
constexpr uint32_t kAll = kFeatures | kClassifiers | kScorers;

constexpr Promise kPromises[] = {
    {kFeatures, "writes in fit what apply would", &Trial::FitAgreesWithApply},
    {kAll, "gives the same result on any number of threads", &Trial::IgnoresThreads},
    {kAll, "can be applied from many threads at once", &Trial::IsThreadSafe},
    {kAll, "gives the same result once saved and loaded", &Trial::Reloads},
    {kFeatures | kClassifiers, "gives a row the same result in any batch", &Trial::TreatsRowsAlone},
    {kExtractors, "depends on its rows alone, not on the corpus or its ids", &Trial::KeepsNoIds},
    {kExtractors, "ignores raw text if it says so", &Trial::NeedsNoRawText},
    {kExtractors, "reads no attributes from a host that has none", &Trial::HeedsTheSizeOfTheCorpus},
    {kClassifiers, "gives probabilities if it says so", &Trial::KeepsProbabilitiesInRange},
    {kClassifiers, "learns a planted pattern", &Trial::Learns, true},
    {kClassifiers, "keeps a row's labels out of its out-of-fold scores", &Trial::LeaksNoLabels},
    {kClassifiers, "takes unknown labels, constant outputs and classes", &Trial::TakesOddLabels},
    {kClassifiers, "heeds weights if it says so", &Trial::HeedsWeights},
    {kScorers, "gives a candidate the same score in any list", &Trial::TreatsCandidatesAlone},
    {kScorers, "takes an empty history and new restaurants", &Trial::TakesNewcomers},
};

}  // namespace

std::vector<Finding> CheckConformance(const Step& step, const TrialData& data) {
  const uint32_t kind = step.component->kind;
  std::vector<std::pair<std::string, const Block*>> inputs;
  if (kind == MAITRE_EXTRACTOR || (kind == MAITRE_SCORER && !step.can(MAITRE_NEEDS_FEATURES))) {
    inputs.emplace_back("the sample", nullptr);
  } else {
    for (const TrialData::Features& each : data.features)
      inputs.emplace_back(each.pipeline, &each.block);
  }

  std::vector<Finding> findings = {{"fits, and writes finite values of the right shape", {}}};
  std::vector<std::pair<std::string, Trial>> trials;
  for (const auto& [name, block] : inputs) {
    Trial trial(step, data, block);
    const absl::Status fitted = At("on " + name, trial.Fits());
    if (fitted.ok()) trials.emplace_back(name, std::move(trial));
    const bool may_refuse =
        absl::IsInvalidArgument(fitted) && (!trials.empty() || name != inputs.back().first);
    if (!may_refuse) findings.front().result.Update(fitted);
  }
  if (!findings.front().result.ok()) return findings;

  for (const Promise& promise : kPromises) {
    if ((promise.kinds >> kind & 1) == 0) continue;
    Finding& finding = findings.emplace_back(Finding{promise.text, {}});
    for (const auto& [name, trial] : trials) {
      finding.result = At("on " + name, (trial.*promise.check)());
      if (finding.result.ok() == promise.on_any_input) break;
    }
  }
  return findings;
}

}  // namespace maitre
