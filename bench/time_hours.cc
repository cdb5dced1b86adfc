// Times the stages of learning hours on data that is in memory, as their peers are.
//
//   time-hours count DATA_FOLDER
//     Tokenises, stems and counts the words of each restaurant that lists hours. Prints the
//     seconds, and the rows, columns and sum of the counts.
//   time-hours fit FOLDER COLUMNS STEP
//     Fits a classifier to what write-features left in the folder. Prints the seconds, and the
//     share of the test hours that it gets wrong.
//   time-hours liblinear FOLDER COLUMNS SOLVER C EVERY
//     The same with one of liblinear's solvers, on one output in EVERY.
//   time-hours predict DATA_FOLDER REVIEWS
//     Trains the default model, and asks it about restaurants one at a time, each with this many of
//     its reviews. Prints the median seconds without metadata, then with.
//   time-hours train DATA_FOLDER TASK [PIPELINE]
//     Trains the default model of HOURS or TASTE, or else a pipeline. Prints the seconds of CPU
//     time, which other work on the machine disturbs less than the wall time.
#include <linear.h>

#include <algorithm>
#include <ctime>
#include <iostream>
#include <memory>
#include <utility>

#include "base/status.h"
#include "bench/driver.h"
#include "engine/hours/hours_model.h"
#include "engine/learning.h"
#include "engine/pipeline/instance.h"
#include "maitre/views.h"

namespace maitre {
namespace {

using Words = absl::Span<const std::string>;

absl::Status TimeCounting(const Registry& registry, const Snapshot& snapshot) {
  ASSIGN_OR_RETURN(const std::vector<uint32_t> listed, ListedRestaurants(snapshot));
  ASSIGN_OR_RETURN(Step step, Step::Parse(registry, "words(stop=none)"));
  Instance extractor(std::move(step));
  Block counts;
  const Stopwatch stopwatch;
  const Corpus corpus(snapshot, listed);
  RETURN_IF_ERROR(extractor.Fit({.corpus = &corpus.view(), .rows = corpus.rows()},
                                {.parallel = true}, &counts));
  std::cout << stopwatch.Seconds() << " " << counts.rows << " " << counts.columns << " ";
  uint64_t total = 0;
  for (const float count : counts.values) total += static_cast<uint64_t>(count);
  std::cout << total << "\n";
  return absl::OkStatus();
}

// The training or the test part.
struct Part {
  Part(Words words, const std::string& name)
      : features(ReadBlock(words[0] + "/0." + name, std::stoi(words[1]))),
        weeks{{.rows = features.rows,
               .columns = Week::kHours,
               .values = ReadArray<float>(words[0] + "/" + name + ".weeks")}} {}

  Block features;
  Labels weeks;
};

absl::Status TimeFit(const Registry& registry, Words words) {
  const Part training(words, "training");
  const Part test(words, "test");
  ASSIGN_OR_RETURN(Step step, Step::Parse(registry, words[2]));
  const float threshold = step.can(MAITRE_GIVES_MARGINS) ? 0 : 0.5;
  Instance classifier(std::move(step));
  const Stopwatch stopwatch;
  RETURN_IF_ERROR(classifier.Fit({.blocks = {training.features.View()}, .labels = &training.weeks},
                                 {.parallel = true}));
  const double seconds = stopwatch.Seconds();
  ASSIGN_OR_RETURN(const Block scores, classifier.Apply({.blocks = {test.features.View()}}, {}));
  double wrong = 0;
  for (size_t at = 0; at < scores.values.size(); ++at)
    wrong += (scores.values[at] > threshold) != (test.weeks.values.values[at] == 1);
  std::cout << seconds << " " << wrong / scores.values.size() << "\n";
  return absl::OkStatus();
}

// In liblinear's form, with a last feature that is always 1.
std::vector<std::vector<feature_node>> NodesOf(const Block& block) {
  std::vector<std::vector<feature_node>> rows(block.rows);
  const MaitreBlock view = block.View();
  for (size_t row = 0; row < block.rows; ++row) {
    sdk::ForEntries({&view, 1}, row, [&](int column, float value) {
      rows[row].push_back({column + 1, value});
    });
    std::ranges::sort(rows[row], {}, &feature_node::index);
    rows[row].push_back({static_cast<int>(block.columns) + 1, 1});
    rows[row].push_back({-1, 0});
  }
  return rows;
}

void TimeLiblinear(Words words) {
  const Part training(words, "training");
  const Part test(words, "test");
  std::vector<std::vector<feature_node>> seen = NodesOf(training.features);
  const std::vector<std::vector<feature_node>> unseen = NodesOf(test.features);
  std::vector<feature_node*> rows;
  for (std::vector<feature_node>& row : seen) rows.push_back(row.data());
  std::vector<double> labels(rows.size());
  const problem task = {static_cast<int>(rows.size()), std::stoi(words[1]) + 1, labels.data(),
                        rows.data(), 1};
  const int solver = std::stoi(words[2]);
  const bool primal =
      solver == L2R_LR || solver == L2R_L2LOSS_SVC || solver == L1R_L2LOSS_SVC || solver == L1R_LR;
  // The tolerances are the defaults of its own command.
  const parameter settings = {
      .solver_type = solver, .eps = primal ? 0.01 : 0.1, .C = std::stod(words[3])};
  set_print_string_function([](const char*) {});

  double seconds = 0;
  double wrong = 0;
  double tested = 0;
  for (int hour = 0; hour < Week::kHours; hour += std::stoi(words[4])) {
    for (size_t row = 0; row < rows.size(); ++row)
      labels[row] = training.weeks.values.Row(row)[hour];
    const Stopwatch stopwatch;
    const auto destroy = [](model* fitted) { free_and_destroy_model(&fitted); };
    const std::unique_ptr<model, decltype(destroy)> fitted(train(&task, &settings));
    seconds += stopwatch.Seconds();
    for (size_t row = 0; row < unseen.size(); ++row, ++tested)
      wrong += predict(fitted.get(), unseen[row].data()) != test.weeks.values.Row(row)[hour];
  }
  std::cout << seconds << " " << wrong / tested << "\n";
}

absl::Status TimePredictions(const Registry& registry, const Snapshot& snapshot, size_t reviews) {
  v1::TrainRequest request;
  request.set_task(v1::HOURS);
  ASSIGN_OR_RETURN(const TrainedModel trained, Train(registry, request, snapshot));
  ASSIGN_OR_RETURN(const auto model, HoursModel::Load(registry, trained.artifact));
  for (const bool with_metadata : {false, true}) {
    std::vector<double> seconds;
    for (size_t i = 0; i < snapshot.businesses().size(); ++i) {
      if (snapshot.ReviewsOf(i).size() < reviews) continue;
      const Stopwatch stopwatch;
      v1::Business business = with_metadata ? snapshot.businesses()[i] : v1::Business();
      business.clear_business_id();
      Snapshot::Builder asked;
      asked.Add(std::move(business));
      for (const Review& review : snapshot.ReviewsOf(i).first(reviews))
        asked.Add(Review{.key = review.key, .text = review.text});
      RETURN_IF_ERROR(model->Predict(std::move(asked).Build()).status());
      seconds.push_back(stopwatch.Seconds());
    }
    if (seconds.empty()) return absl::InvalidArgumentError("no restaurant has so many reviews");
    std::ranges::sort(seconds);
    std::cout << seconds[seconds.size() / 2] << "\n";
  }
  return absl::OkStatus();
}

absl::Status TimeTraining(const Registry& registry, Words words) {
  v1::Task task = v1::TASK_UNSPECIFIED;
  if (!v1::Task_Parse(words[1], &task)) return absl::InvalidArgumentError("TASK is HOURS or TASTE");
  v1::TrainRequest request;
  request.set_task(task);
  if (words.size() > 2) request.mutable_candidate()->set_pipeline(words[2]);
  ASSIGN_OR_RETURN(Snapshot snapshot, ReadFolder(words[0]));
  const std::clock_t start = std::clock();
  RETURN_IF_ERROR(Train(registry, request, std::move(snapshot)).status());
  std::cout << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC << "\n";
  return absl::OkStatus();
}

}  // namespace

absl::Status RunDriver(const Registry& registry, Words words) {
  const auto is = [&](const char* command, size_t count) {
    return words.size() == count + 1 && words[0] == command;
  };
  if (is("fit", 3)) return TimeFit(registry, words.subspan(1));
  if (is("train", 2) || is("train", 3)) return TimeTraining(registry, words.subspan(1));
  if (is("liblinear", 5)) {
    TimeLiblinear(words.subspan(1));
    return absl::OkStatus();
  }
  if (!is("count", 1) && !is("predict", 2))
    return absl::InvalidArgumentError("see bench/time_hours.cc for the arguments");
  ASSIGN_OR_RETURN(const Snapshot snapshot, ReadFolder(words[1]));
  return is("count", 1) ? TimeCounting(registry, snapshot)
                        : TimePredictions(registry, snapshot, std::stoul(words[2]));
}

}  // namespace maitre
