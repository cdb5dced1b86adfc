#include "engine/evaluation/experiment.h"

#include <cmath>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "base/status.h"
#include "engine/evaluation/tuning.h"
#include "engine/presets.h"
#include "engine/studies.h"
#include "engine/taste/evaluation/test_split.h"

namespace maitre {
namespace {

// These keep an evaluation small enough to read, and to send in one message.
constexpr int kMostCandidates = 40;
constexpr int kMostValues = 50;
constexpr size_t kMostVariants = 3000;
constexpr size_t kLongestName = 200;

constexpr int kMostFolds = 20;

absl::Status CheckProtocol(v1::Task task, const v1::Protocol& protocol) {
  if (task == v1::HOURS ? protocol.has_taste() : protocol.has_hours())
    return absl::InvalidArgumentError("the protocol is one for the other task");
  const auto allowed = [](int folds) { return 2 <= folds && folds <= kMostFolds; };
  const v1::HoursProtocol& hours = protocol.hours();
  if ((hours.has_folds() && !allowed(hours.folds())) ||
      (hours.tuning_folds() != 0 && !allowed(hours.tuning_folds()))) {
    return absl::InvalidArgumentError(
        absl::StrCat("cross-validation takes from 2 to ", kMostFolds, " folds"));
  }
  return CheckTasteProtocol(protocol.taste());
}

// The name and preset of each baseline that is trained as a candidate is.
constexpr std::pair<const char*, const char*> kTasteBaselines[] = {
    {"user and restaurant bias", "bias"}, {"restaurant's mean", "restaurant_mean"}};

// Turns candidates into contenders with unique names, and lists each in the evaluation.
class ContenderFactory {
 public:
  ContenderFactory(const Registry& registry, const Materials& materials,
                   v1::Evaluation& description)
      : registry_(registry), materials_(materials), description_(description) {}

  absl::StatusOr<Contender> Make(v1::Candidate asked) {
    const std::string* artifact = nullptr;
    const auto stored = materials_.models.find(asked.model());
    if (stored != materials_.models.end()) {
      if (asked.name().empty()) asked.set_name(asked.model());
      *asked.mutable_recipe() = stored->second.recipe;
      artifact = &stored->second.artifact;
    }
    ASSIGN_OR_RETURN(v1::Candidate candidate, Resolve(registry_, description_.task(), asked));
    const std::string wanted = candidate.name().size() <= kLongestName
                                   ? candidate.name()
                                   : absl::StrCat("candidate ", description_.candidates_size() + 1);
    candidate.set_name(wanted);
    for (int copy = 2; !names_.insert(candidate.name()).second; ++copy)
      candidate.set_name(absl::StrCat(wanted, " (", copy, ")"));
    ASSIGN_OR_RETURN(Recipe recipe, RecipeOf(registry_, description_.task(), candidate));
    for (const auto& [plugin, version] : recipe.Plugins())
      (*description_.mutable_plugins())[plugin] = version;
    v1::Candidate& noted = *description_.add_candidates() = candidate;
    if (artifact != nullptr) noted.set_model(stored->first);
    return Contender{.name = candidate.name(), .recipe = std::move(recipe), .artifact = artifact};
  }

 private:
  const Registry& registry_;
  const Materials& materials_;
  v1::Evaluation& description_;
  // The names that are taken. Those of the built-in baselines are reserved.
  std::set<std::string> names_ = {"majority week",
                                  "always open",
                                  "always closed",
                                  "always like",
                                  "popularity",
                                  "item neighbours",
                                  "popular lately",
                                  "popular lately nearby",
                                  "popular lately in the user's cities",
                                  "EASE",
                                  "recent biases"};
};

bool SelectsBlocks(const v1::Sweep& sweep) {
  return sweep.method() == v1::Sweep::FORWARD || sweep.method() == v1::Sweep::BACKWARD;
}

bool IsCurve(const v1::Sweep& sweep) { return sweep.method() <= v1::Sweep::CURVE; }

// Whether a sweep applies to this contender. It is an error if the contender rejects one of the
// values, or if the sweep names a contender that lacks the parameter.
absl::StatusOr<bool> Varies(const v1::Sweep& sweep, const Contender& contender) {
  const bool named = absl::c_linear_search(sweep.candidates(), contender.name);
  if (contender.artifact != nullptr || (!named && !sweep.candidates().empty())) return false;
  for (const std::string& value : sweep.values()) {
    const absl::Status status = contender.recipe.With(sweep.parameter(), value).status();
    if (absl::IsNotFound(status) && !named) return false;
    if (!status.ok())
      return absl::InvalidArgumentError(absl::StrCat(contender.name, ": ", status.message()));
  }
  return true;
}

absl::Status CheckSweep(const v1::Sweep& sweep, absl::Span<const Contender> contenders) {
  if (!v1::Sweep::Method_IsValid(sweep.method()))
    return absl::InvalidArgumentError("its method is unknown");
  if (SelectsBlocks(sweep) && (!sweep.parameter().empty() || !sweep.values().empty()))
    return absl::InvalidArgumentError("selecting feature blocks takes no parameter or values");
  if (!SelectsBlocks(sweep) && (sweep.values_size() < 2 || sweep.values_size() > kMostValues))
    return absl::InvalidArgumentError(absl::StrCat("it takes from 2 to ", kMostValues, " values"));
  for (const std::string& name : sweep.candidates()) {
    if (std::ranges::find(contenders, name, &Contender::name) == contenders.end())
      return absl::InvalidArgumentError(absl::StrCat("no candidate is named \"", name, "\""));
  }
  bool used = false;
  for (const Contender& contender : contenders) {
    ASSIGN_OR_RETURN(const bool varies, Varies(sweep, contender));
    used |= varies;
  }
  if (used) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "no candidate that is trained has that parameter; name a recipe's setting, or "
      "COMPONENT.PARAMETER as in \"logistic.lambda\"");
}

// Adds a contender with its tuning, then the points of its curves. The sweeps have been checked.
void AddVariants(Contender contender, const v1::EvaluateRequest& request,
                 std::vector<Contender>& all) {
  std::vector<const v1::Sweep*> curves;
  for (const v1::Sweep& sweep : request.sweeps()) {
    if (!*Varies(sweep, contender)) continue;
    IsCurve(sweep) ? curves.push_back(&sweep) : contender.tuning.push_back(sweep);
  }
  all.push_back(contender);
  for (const v1::Sweep* curve : curves) {
    for (const std::string& value : curve->values()) {
      Contender& point = all.emplace_back(contender);
      point.recipe = *contender.recipe.With(curve->parameter(), value);
      point.point = Contender::Point::Of("by", curve->parameter(), value);
      std::erase_if(point.tuning, [&](const v1::Sweep& sweep) {
        return sweep.parameter() == curve->parameter();
      });
    }
  }
}

// How many models a contender trains in each fold: its own, and one for each value tuning tries.
size_t Variants(const Contender& contender) {
  size_t count = 1;
  for (const v1::Sweep& sweep : contender.tuning) count += MostTrials(sweep, contender.recipe);
  return count;
}

}  // namespace

Contender::Point Contender::Point::Of(absl::string_view prefix, const std::string& parameter,
                                      const std::string& value) {
  if (double x = 0; absl::SimpleAtod(value, &x) && std::isfinite(x))
    return {absl::StrCat(prefix, " ", parameter), x};
  return {absl::StrCat(prefix, " ", parameter, "=", value)};
}

absl::StatusOr<Experiment> Experiment::Plan(const Registry& registry, v1::EvaluateRequest request,
                                            const Materials& materials) {
  RETURN_IF_ERROR(ExpandStudy(request));
  RETURN_IF_ERROR(CheckProtocol(request.task(), request.protocol()));
  if (request.candidates_size() > kMostCandidates) {
    return absl::InvalidArgumentError(
        absl::StrCat("an evaluation takes at most ", kMostCandidates, " candidates"));
  }
  Experiment experiment = {.registry = &registry,
                           .protocol = request.protocol(),
                           .validation = request.validation(),
                           .materials = &materials};
  v1::Evaluation& description = experiment.description;
  description.set_task(request.task());
  description.set_dataset(request.dataset());
  description.set_seed(request.seed());
  description.mutable_study()->set_name(request.study());
  *description.mutable_study()->mutable_protocol() = request.protocol();
  *description.mutable_study()->mutable_sweeps() = request.sweeps();

  ContenderFactory factory(registry, materials, description);
  std::vector<Contender> asked;
  for (const v1::Candidate& candidate : request.candidates()) {
    ASSIGN_OR_RETURN(Contender contender, factory.Make(candidate));
    asked.push_back(std::move(contender));
  }
  size_t variants = 0;
  const absl::Status too_large = absl::InvalidArgumentError(
      absl::StrCat("the sweeps make more than ", kMostVariants,
                   " variants over all folds; split them between evaluations"));
  if (request.sweeps_size() > kMostValues) return too_large;
  for (const v1::Sweep& sweep : request.sweeps())
    RETURN_IF_ERROR(
        At(absl::StrCat("sweep \"", sweep.parameter(), "\""), CheckSweep(sweep, asked)));
  for (Contender& contender : asked) {
    size_t next = experiment.contenders.size();
    AddVariants(std::move(contender), request, experiment.contenders);
    while (next < experiment.contenders.size()) variants += Variants(experiment.contenders[next++]);
    if (variants * std::max(1, request.protocol().hours().folds()) > kMostVariants)
      return too_large;
  }
  if (request.task() != v1::TASTE || !materials.models.empty()) return experiment;
  for (const auto& [name, preset] : kTasteBaselines) {
    v1::Candidate baseline;
    baseline.set_name(name);
    baseline.set_preset(preset);
    ASSIGN_OR_RETURN(Contender contender, factory.Make(baseline));
    contender.is_baseline = true;
    experiment.contenders.push_back(std::move(contender));
  }
  return experiment;
}

size_t Experiment::MeasurementBytes() const {
  constexpr size_t kBytesBesideName = 90;
  constexpr size_t kRowsOfCandidate = 180;
  const size_t rows_of_point = description.task() == v1::HOURS ? 4 : 9;
  const size_t folds = std::max(1, protocol.hours().folds());
  size_t bytes = 0;
  size_t versions = 0;
  for (const Contender& contender : contenders) {
    size_t rows = rows_of_point;
    if (!contender.on_curve()) {
      // Tuning gives two rows for each trial in each fold.
      rows = kRowsOfCandidate + 2 * folds * Variants(contender);
      if (IsVersionName(contender.name)) rows += 2 * rows_of_point * versions++;
    }
    bytes += rows * (kBytesBesideName + contender.name.size());
  }
  return bytes;
}

}  // namespace maitre
