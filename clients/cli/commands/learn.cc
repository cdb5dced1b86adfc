#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/failure.h"
#include "clients/cli/input.h"

namespace maitre::cli {
namespace {

v1::Candidate FromRecipeFile(const std::string& path) {
  v1::Candidate candidate;
  candidate.set_name(path == "-" ? "recipe" : std::filesystem::path(path).stem());
  ReadJson(path, *candidate.mutable_recipe());
  return candidate;
}

// Finds a preset or a study by its task and name. `kind` is the word for it in the error.
template <typename Item>
Item FindBuiltIn(const std::vector<Item>& all, const char* kind, v1::Task task,
                 const std::string& name) {
  std::vector<std::string> known;
  for (const Item& item : all) {
    if (item.task() != task) continue;
    if (item.name() == name) return item;
    known.push_back(item.name());
  }
  throw Failure(ExitCode::kBadInput,
                absl::StrCat("there is no ", kind, " \"", name, "\"; this task has ",
                             absl::StrJoin(known, ", ")));
}

// A protocol of the wrong task stays as it is, for the server to refuse.
void KeepPredictions(v1::Task task, v1::Protocol& protocol) {
  if (task == v1::HOURS && !protocol.has_taste())
    protocol.mutable_hours()->set_keep_predictions(true);
  if (task == v1::TASTE && !protocol.has_hours())
    protocol.mutable_taste()->set_keep_predictions(true);
}

// The study that the options name, or an empty one, with the options' protocol and sweeps added.
v1::Study StudyOf(const Client& client, const LearnOptions& options) {
  v1::Study study;
  if (options.study == "-" || options.study.find_first_of("./") != std::string::npos) {
    ReadJson(options.study, study);
    if (study.task() != v1::TASK_UNSPECIFIED && study.task() != options.task)
      throw Failure(ExitCode::kBadInput, options.study + " is a study of the other task");
    study.clear_name();
  } else if (!options.study.empty()) {
    study = FindStudy(client, options.task, options.study);
  }
  study.MergeFrom(options.study_changes);
  if (options.keep_predictions) KeepPredictions(options.task, *study.mutable_protocol());
  return study;
}

// The candidates that the options name. If there are none, the study's, or else the default preset.
std::vector<v1::Candidate> Candidates(const LearnOptions& options, const v1::Study& study = {}) {
  std::vector<v1::Candidate> candidates;
  for (const std::string& model : options.models) candidates.emplace_back().set_model(model);
  for (const std::string& preset : options.presets) candidates.emplace_back().set_preset(preset);
  for (const std::string& line : options.pipelines) candidates.emplace_back().set_pipeline(line);
  for (const std::string& path : options.recipe_files) candidates.push_back(FromRecipeFile(path));
  if (candidates.empty()) candidates.assign(study.candidates().begin(), study.candidates().end());
  if (candidates.empty()) candidates.emplace_back();
  for (v1::Candidate& candidate : candidates) candidate.MergeFrom(options.changes);
  for (const auto& [name, path] : {std::pair{"positive_words", options.positive_words_file},
                                   {"negative_words", options.negative_words_file}}) {
    if (path.empty()) continue;
    const std::string words = ReadWordList(path);
    for (v1::Candidate& candidate : candidates) (*candidate.mutable_settings())[name] = words;
  }
  return candidates;
}

template <typename Request>
Request SharedFields(const LearnOptions& options) {
  Request request;
  request.set_task(options.task);
  request.set_dataset(options.dataset);
  request.set_seed(options.seed);
  request.set_request_id(options.request_id);
  return request;
}

std::string HowToFollow(int id) {
  return absl::StrCat("Follow it with: maitre operations watch ", id);
}

v1::Operation AwaitEnd(const Client& client, int id) {
  const ProgressBar bar;
  v1::Operation last;
  v1::WatchOperationRequest request;
  request.set_id(id);
  try {
    client.Stream<v1::Operation>(request, [&](const v1::Operation& operation) {
      last = operation;
      const bool queued = operation.state() == v1::Operation::QUEUED && operation.stage().empty();
      bar.Show(operation.progress(), absl::StrFormat("%s (operation %d; Ctrl-C leaves it running)",
                                                     queued ? "queued" : operation.stage(), id));
    });
  } catch (const Failure& failure) {
    if (failure.code() != ExitCode::kUnreachable || last.id() == 0) throw;
    throw Failure(failure.code(),
                  absl::StrCat(failure.what(), "\nOperation ", id,
                               " goes on when the server is back. ", HowToFollow(id)));
  }
  return last;
}

void SayIfNotLive(const Client& client, const Console& console, const v1::Model& trained) {
  for (const v1::Model& other :
       client.List(v1::ListModelsRequest(), &v1::ListModelsResponse::models)) {
    if (other.name() != trained.name() || other.version() == trained.version() ||
        std::ranges::count(other.aliases(), "live") == 0) {
      continue;
    }
    console.Say(absl::StrFormat(
        "\nThis version is not live: %1$s@%2$d is. To switch: maitre models promote %1$s@%3$d",
        trained.name(), other.version(), trained.version()));
  }
}

// Starts an operation and, unless --no-wait was given, waits for its result.
void Start(const Client& client, const Console& console, const LearnOptions& options,
           const auto& request) {
  const auto operation = client.Call<v1::Operation>(request);
  if (!options.no_wait) return Watch(client, console, operation.id(), options.shown);
  console.Show(operation);
  console.Say("\n" + HowToFollow(operation.id()));
}

v1::TrainRequest TrainRequestOf(const LearnOptions& options) {
  const std::vector<v1::Candidate> candidates = Candidates(options);
  if (candidates.size() > 1) {
    throw Failure(ExitCode::kBadInput,
                  "train takes one --preset, --pipeline or --recipe. To compare several, use "
                  "evaluate.");
  }
  auto request = SharedFields<v1::TrainRequest>(options);
  request.set_name(options.name);
  *request.mutable_candidate() = candidates.front();
  return request;
}

// A version that was held back is a failure, so that a scheduler such as cron can report it.
void ShowRetraining(const Console& console, const v1::Operation& operation) {
  const v1::Retraining& retraining = operation.retraining();
  if (console.json()) console.Show(operation);
  std::string lines = retraining.summary();
  if (retraining.evaluation_id() != 0)
    absl::StrAppend(&lines, "\nSee the figures with: maitre evaluations show ",
                    retraining.evaluation_id());
  if (retraining.outcome() != v1::Retraining::HELD_BACK) return console.Say(lines);
  throw Failure(ExitCode::kHeldBack,
                absl::StrCat(lines, "\nTo use it anyway: maitre models promote ",
                             operation.model().name(), "@", operation.model().version()));
}

}  // namespace

void Train(const Client& client, const Console& console, const LearnOptions& options) {
  Start(client, console, options, TrainRequestOf(options));
}

void Retrain(const Client& client, const Console& console, const LearnOptions& options) {
  v1::TrainRequest request = TrainRequestOf(options);
  request.set_promote_unless_worse(true);
  Start(client, console, options, request);
}

void Evaluate(const Client& client, const Console& console, const LearnOptions& options) {
  auto request = SharedFields<v1::EvaluateRequest>(options);
  request.set_validation(options.validation);
  const v1::Study study = StudyOf(client, options);
  request.set_study(study.name());
  for (const v1::Candidate& candidate : Candidates(options, study))
    *request.add_candidates() = candidate;
  *request.mutable_protocol() = study.protocol();
  *request.mutable_sweeps() = study.sweeps();
  Start(client, console, options, request);
}

void Watch(const Client& client, const Console& console, int operation_id,
           const std::vector<std::string>& shown) {
  const v1::Operation operation = AwaitEnd(client, operation_id);
  if (operation.state() == v1::Operation::CANCELLED) {
    throw Failure(ExitCode::kFailed, absl::StrCat("operation ", operation_id, " was cancelled"));
  }
  if (operation.has_error()) {
    throw Failure::FromStatus(operation.error().code(), operation.error().message());
  }
  if (operation.has_retraining()) return ShowRetraining(console, operation);
  if (operation.has_evaluation()) {
    console.Show(operation.evaluation(), OutputWidth(), shown);
    console.Say(absl::StrCat("Took ", Cost(operation), "."));
  } else if (!operation.has_model()) {
    console.Show(operation);
  } else if (console.json()) {
    console.Show(operation.model());
  } else {
    Write(RenderTraining(operation));
    SayIfNotLive(client, console, operation.model());
  }
}

v1::Preset FindPreset(const Client& client, v1::Task task, const std::string& name) {
  return FindBuiltIn(client.List(v1::ListPresetsRequest(), &v1::ListPresetsResponse::presets),
                     "preset", task, name);
}

v1::Study FindStudy(const Client& client, v1::Task task, const std::string& name) {
  return FindBuiltIn(client.List(v1::ListStudiesRequest(), &v1::ListStudiesResponse::studies),
                     "study", task, name);
}

}  // namespace maitre::cli
