#include "clients/cli/render/resources.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "clients/cli/render/figures.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

constexpr auto kRight = Table::kRight;
constexpr int kCellWidth = 48;  // Free text in a list is cut to this many columns.

std::string Word(v1::Task task) { return absl::AsciiStrToLower(v1::Task_Name(task)); }

std::string Name(const v1::Model& model) {
  return absl::StrCat(model.name(), "@", model.version());
}

// The name of an evaluation's dataset, with its id if the list has another dataset of that name.
std::string DatasetAmong(const std::vector<v1::Evaluation>& listed, const v1::Evaluation& one) {
  const bool ambiguous = std::ranges::any_of(listed, [&](const v1::Evaluation& other) {
    return other.dataset() == one.dataset() && other.dataset_id() != one.dataset_id();
  });
  if (!ambiguous) return one.dataset();
  return one.dataset_id() == 0 ? absl::StrCat(one.dataset(), " (deleted)")
                               : absl::StrCat(one.dataset(), " (id ", one.dataset_id(), ")");
}

std::string DataOf(absl::string_view dataset, int revision) {
  return absl::StrCat(dataset, " revision ", revision);
}

// Joins the entries in the order of their keys, as a protobuf map has no order of its own.
std::string Sorted(const google::protobuf::Map<std::string, std::string>& map,
                   absl::string_view between) {
  return absl::StrJoin(std::map<std::string, std::string>(map.begin(), map.end()), ", ",
                       absl::PairFormatter(between));
}

std::string Spelling(const v1::Pipeline::Step& step) {
  if (step.parameters().empty()) return step.component();
  return absl::StrCat(step.component(), "(", Sorted(step.parameters(), "="), ")");
}

// "3 reviews and 1 business", or "3 reviews, 8 events and 1 business".
std::string Records(int64_t reviews, int64_t events, int64_t businesses) {
  return absl::StrCat(Count(reviews, "review"), events > 0 ? ", " + Count(events, "event") : "",
                      " and ", Count(businesses, "business"));
}

// An ImportSummary and a Dataset give their totals in fields of the same names.
template <typename Totals>
std::string Contents(const Totals& totals) {
  return absl::StrCat(Records(totals.review_count(), totals.event_count(), totals.business_count()),
                      " (", Count(totals.restaurant_count(), "restaurant"), ", ",
                      Count(totals.restaurants_with_hours()), " with hours)");
}

std::string Change(const v1::ImportSummary& summary) {
  // Empty if there are no records.
  const auto part = [](int64_t reviews, int64_t events, int64_t businesses, const char* fate) {
    if (reviews + businesses > 0) return Records(reviews, events, businesses) + fate;
    return events > 0 ? Count(events, "event") + fate : "";
  };
  const std::string change = JoinPresent({part(summary.reviews_written(), summary.events_written(),
                                               summary.businesses_written(), " added or changed"),
                                          part(summary.reviews_removed(), summary.events_removed(),
                                               summary.businesses_removed(), " removed")},
                                         "; ");
  return change.empty() ? "nothing new" : change;
}

// A line for each thing that an import passed over or found odd.
std::string Remarks(const v1::ImportSummary& summary) {
  std::string lines;
  if (!summary.layouts().empty()) {
    absl::StrAppend(&lines, summary.layouts_size() == 1 ? "Layout: " : "Layouts: ",
                    Printable(absl::StrJoin(summary.layouts(), ", ")), ".\n");
  }
  if (const auto& names = summary.attributes(); !names.empty()) {
    constexpr int kMostShown = 12;
    const int shown = std::min(names.size(), kMostShown);
    absl::StrAppend(&lines, "Kept as attributes: ",
                    Printable(absl::StrJoin(names.begin(), names.begin() + shown, ", ")),
                    shown < names.size() ? " and more, which --json lists.\n" : ".\n");
  }
  for (const v1::ImportSummary::PassedOver& part : summary.passed_over()) {
    const std::string what =
        part.record_count() > 0 ? Count(part.record_count(), part.kind() + " record") : part.kind();
    absl::StrAppend(&lines, "Passed over ", Printable(part.file()), ": ", what, ".\n");
  }
  for (const v1::ImportSummary::UnreadColumns& table : summary.unread_columns()) {
    const int more = table.count() - table.names_size();
    absl::StrAppend(&lines, "Columns not read in ", Printable(table.file()), ": ",
                    Printable(absl::StrJoin(table.names(), ", ")),
                    more > 0 ? absl::StrCat(" and ", Count(more), " more") : "", ".\n");
  }
  const auto remark = [&](int64_t count, absl::string_view noun, absl::string_view fact,
                          const google::protobuf::RepeatedPtrField<std::string>& examples = {}) {
    if (count == 0) return;
    absl::StrAppend(&lines, Count(count, noun), " ", fact, examples.empty() ? ".\n" : ":\n");
    for (const std::string& each : examples) absl::StrAppend(&lines, "  ", Printable(each), "\n");
    if (!examples.empty() && count > examples.size()) {
      absl::StrAppend(&lines, "  and ", Count(count - examples.size()), " more\n");
    }
  };
  remark(summary.more_passed_over(), "more file", "passed over");
  remark(summary.bad_row_count(), "bad row", "skipped", summary.bad_rows());
  remark(summary.bad_field_count(), "bad field", "left out or mended", summary.bad_fields());
  if (summary.hours_rules_set_aside() > 0) {
    absl::StrAppend(&lines, Count(summary.hours_rules_set_aside(), "rule"), " in the hours of ",
                    Count(summary.businesses_with_rules_set_aside(), "business"),
                    " set aside, as for holidays; the ordinary week and the text are kept.\n");
  }
  for (const std::string& warning : summary.warnings()) {
    absl::StrAppend(&lines, "Warning: ", Printable(warning), ".\n");
  }
  remark(summary.reviews_of_erased_users(), "review", "by erased users left out");
  remark(summary.events_of_erased_users(), "event", "by erased users left out");
  remark(summary.reviews_taken_down(), "review", "left out because of a takedown");
  remark(summary.verdicts_overridden(), "verdict", "gave way to new hours");
  remark(summary.duplicate_count(), "record", "gave way to a later one with the same id");
  remark(summary.reviews_of_unknown_businesses(), "review",
         "will not be learned from until the business is imported too");
  remark(summary.events_of_unknown_businesses(), "event",
         "will not be learned from until the business is imported too");
  remark(summary.businesses_with_suspicious_hours(), "business",
         "listed hours that look like a slip, which are stored as listed",
         summary.suspicious_business_ids());
  // The rest is about the whole dataset, which a small write leaves as it was.
  if (summary.files().empty()) return lines;
  remark(summary.business_count() - summary.restaurant_count(), "business",
         "will be kept out of training and recommending: no restaurant category (see --category)");
  const auto show = [&](absl::string_view label, const auto& examples) {
    for (const std::string& example : examples) {
      absl::StrAppend(&lines, "  ", label, Truncate(Printable(example), 80), "\n");
    }
  };
  if (!summary.other_business_examples().empty()) {
    show("Not a restaurant: ", summary.other_business_examples());
    show("A restaurant: ", summary.restaurant_examples());
  }
  remark(summary.restaurant_count() - summary.restaurants_with_hours(), "restaurant",
         "listed no hours");
  return lines;
}

std::string WhatWasErased(const v1::EraseUserResponse& erasure) {
  if (erasure.reviews_erased() + erasure.events_erased() == 0) {
    return erasure.models_to_retrain().empty()
               ? "No review has this user_id; ids are case-sensitive"
               : "This user was erased earlier";
  }
  const std::string events =
      erasure.events_erased() > 0 ? " and " + Count(erasure.events_erased(), "event") : "";
  return absl::StrCat("Erased ", Count(erasure.reviews_erased(), "review"), events,
                      " from every revision");
}

// "25,000 reviews of 600 restaurants".
std::string TrainingData(const v1::Model& model) {
  const bool events_alone = model.task() == v1::TASTE && model.review_count() == 0;
  return (events_alone ? "events at " : Count(model.review_count(), "review") + " of ") +
         Count(model.restaurant_count(), "restaurant");
}

std::string Work(const v1::Operation& operation) {
  const auto describe = [](absl::string_view verb, const auto& request) {
    return absl::StrCat(verb, " ", Word(request.task()), " on ", request.dataset());
  };
  if (operation.train().promote_unless_worse()) return describe("retrain", operation.train());
  return operation.has_train() ? describe("train", operation.train())
                               : describe("evaluate", operation.evaluate());
}

std::string State(const v1::Operation& operation) {
  return absl::AsciiStrToLower(v1::Operation::State_Name(operation.state()));
}

std::string Outcome(const v1::Operation& operation) {
  if (operation.has_retraining()) return operation.retraining().summary();
  if (operation.has_model()) return "model " + Name(operation.model());
  if (operation.has_evaluation()) return absl::StrCat("evaluation ", operation.evaluation().id());
  if (operation.has_error()) return operation.error().message();
  if (operation.state() != v1::Operation::RUNNING) return operation.stage();
  return absl::StrCat(Percent(operation.progress()), " ", operation.stage());
}

}  // namespace

std::string Render(const v1::ImportSummary& summary) {
  int64_t bytes = 0;
  for (const v1::FileDigest& file : summary.files()) bytes += file.size_bytes();
  const std::string outcome =
      summary.dry_run()
          ? absl::StrCat("Dry run: nothing was stored. Dataset ", summary.dataset(), " would have ")
          : absl::StrCat("Dataset ", DataOf(summary.dataset(), summary.revision()), " has ");
  const std::string source =
      summary.files().empty()
          ? "Done"
          : absl::StrCat("Read ", Count(summary.files_size(), "file"), " (", Bytes(bytes), ")");
  return absl::StrCat(source, ": ", Change(summary), ".\n", Remarks(summary), outcome,
                      Contents(summary), ".\n");
}

std::string Render(const v1::EraseUserResponse& erasure) {
  const std::string records = erasure.events_erased() > 0 ? "reviews and events" : "reviews";
  std::string text =
      absl::StrCat(WhatWasErased(erasure), ". Later imports into ", erasure.dataset(),
                   " will leave out this user's ", records, ".\n");
  if (!erasure.models_to_retrain().empty()) {
    absl::StrAppend(&text, "Trained on those ", records, ": ",
                    absl::StrJoin(erasure.models_to_retrain(), ", "),
                    ". Train again, and delete these versions.\n");
  }
  for (const int id : erasure.trainings_restarted())
    absl::StrAppend(&text, "Operation ", id, " was training on them, and has started again.\n");
  for (const int id : erasure.trainings_to_repeat()) {
    absl::StrAppend(&text, "Operation ", id,
                    " is training on them, and goes on. Train again, and delete its model.\n");
  }
  return text;
}

std::string Render(const v1::Dataset& dataset) {
  return RenderFacts({{"Dataset", DataOf(dataset.name(), dataset.revision())},
                      {"Holds", Contents(dataset)},
                      {"Created", LocalTime(dataset.create_time())},
                      {"Updated", LocalTime(dataset.update_time())}});
}

std::string Render(const v1::Model& model) {
  std::vector<std::pair<std::string, std::string>> facts = {
      {"Model", Name(model)},
      {"Aliases", absl::StrJoin(model.aliases(), ", ")},
      {"Task", Word(model.task())},
      {"Dataset", DataOf(model.dataset(), model.revision())},
      {"Learned from", TrainingData(model)},
      {"Size", Bytes(model.size_bytes())},
      {"Created", LocalTime(model.create_time())},
      {"Seed", absl::StrCat(model.seed())},
      {"Plugins", Sorted(model.plugins(), " ")},
      {"Recipe", model.recipe().name()}};
  for (const v1::Recipe::Slot& slot : model.recipe().slots()) {
    for (const v1::Pipeline& pipeline : slot.pipelines()) {
      facts.emplace_back("  " + slot.name(), Spelling(pipeline));
    }
  }
  return RenderFacts(facts);
}

std::string RenderTraining(const v1::Operation& operation) {
  const v1::Model& model = operation.model();
  return absl::Substitute(
      "Trained $0 ($1) on $2 in $3.\nTook $4. To see its recipe: maitre models show $0\n",
      Name(model), Truncate(operation.train().candidate().name(), kCellWidth), TrainingData(model),
      DataOf(model.dataset(), model.revision()), Cost(operation));
}

std::string Render(const v1::Evaluation& evaluation, int width,
                   const std::vector<std::string>& wanted) {
  return absl::StrCat("Evaluation ", evaluation.id(), ": ", Word(evaluation.task()), " on ",
                      DataOf(evaluation.dataset(), evaluation.revision()), ", seed ",
                      evaluation.seed(), "\n", evaluation.protocol(), "\n",
                      RenderFigures(evaluation, width, wanted));
}

std::string Render(const v1::Operation& operation) {
  return RenderFacts({{"Operation", absl::StrCat(operation.id())},
                      {"Work", DataOf(Work(operation), operation.revision())},
                      {"State", State(operation)},
                      {operation.done() ? "Outcome" : "Progress", Outcome(operation)},
                      {"Worker", operation.worker()},
                      {"Attempt", operation.attempt() > 1 ? Count(operation.attempt()) : ""},
                      {"Created", LocalTime(operation.create_time())},
                      {"Took", Cost(operation)}});
}

std::string Render(const std::vector<v1::Dataset>& datasets) {
  if (datasets.empty()) return "No datasets yet. Make one with: maitre import DATASET PATH...\n";
  Table table({{"DATASET"},
               {"REVISION", kRight},
               {"REVIEWS", kRight},
               {"EVENTS", kRight},
               {"BUSINESSES", kRight},
               {"RESTAURANTS", kRight},
               {"WITH HOURS", kRight},
               {"UPDATED"}});
  for (const v1::Dataset& dataset : datasets) {
    table.Add({dataset.name(), Count(dataset.revision()), Count(dataset.review_count()),
               Count(dataset.event_count()), Count(dataset.business_count()),
               Count(dataset.restaurant_count()), Count(dataset.restaurants_with_hours()),
               LocalTime(dataset.update_time())});
  }
  if (std::ranges::none_of(datasets, &v1::Dataset::event_count)) table.Hide("EVENTS");
  return table.Render();
}

std::string Render(const std::vector<v1::Model>& models) {
  if (models.empty()) return "No models yet. Make one with: maitre train hours|taste --dataset D\n";
  Table table(
      {{"MODEL"}, {"ALIASES"}, {"TASK"}, {"RECIPE"}, {"DATASET"}, {"SIZE", kRight}, {"CREATED"}});
  for (const v1::Model& model : models) {
    table.Add({Name(model), absl::StrJoin(model.aliases(), ","), Word(model.task()),
               model.recipe().name(), DataOf(model.dataset(), model.revision()),
               Bytes(model.size_bytes()), LocalTime(model.create_time())});
  }
  return table.Render();
}

std::string Render(const std::vector<v1::Evaluation>& evaluations) {
  if (evaluations.empty()) {
    return "No evaluations yet. Make one with: maitre evaluate hours|taste --dataset D\n";
  }
  Table table({{"ID", kRight}, {"TASK"}, {"DATASET"}, {"CREATED"}, {"CANDIDATES"}});
  for (const v1::Evaluation& evaluation : evaluations) {
    std::vector<std::string> names;
    for (const v1::Candidate& candidate : evaluation.candidates())
      names.push_back(candidate.name());
    table.Add({absl::StrCat(evaluation.id()), Word(evaluation.task()),
               DataOf(DatasetAmong(evaluations, evaluation), evaluation.revision()),
               LocalTime(evaluation.create_time()),
               Truncate(absl::StrJoin(names, ", "), kCellWidth)});
  }
  return table.Render();
}

std::string Render(const std::vector<v1::Operation>& operations) {
  if (operations.empty()) return "No operations yet. Each train or evaluate command makes one.\n";
  Table table({{"ID", kRight}, {"WORK"}, {"STATE"}, {"CREATED"}, {"OUTCOME"}});
  for (const v1::Operation& operation : operations) {
    table.Add({absl::StrCat(operation.id()), Work(operation), State(operation),
               LocalTime(operation.create_time()), Truncate(Outcome(operation), kCellWidth)});
  }
  return table.Render();
}

std::string Render(const std::vector<v1::Component>& components) {
  if (components.empty()) return "The server has no plugins. Start it with --plugins DIR.\n";
  std::vector<std::string> entries;
  for (const v1::Component& component : components) {
    std::string entry = absl::StrCat(
        component.name(), " (", absl::AsciiStrToLower(v1::Component::Kind_Name(component.kind())),
        ", from ", component.plugin(), " ", component.plugin_version(), ")\n  ", component.help(),
        "\n");
    Table parameters({{""}, {""}});
    for (const v1::Component::Parameter& parameter : component.parameters()) {
      parameters.Add({absl::StrCat("    ", parameter.name(), "=", parameter.default_value()),
                      absl::StrCat(parameter.help(), " [", parameter.allowed(), "]")});
    }
    entries.push_back(entry + parameters.Render());
  }
  return absl::StrJoin(entries, "\n");
}

std::string Render(const std::vector<v1::Layout>& layouts) {
  Table table({{"LAYOUT"}, {"FOR"}});
  for (const v1::Layout& layout : layouts) {
    table.Add(
        {layout.name(), layout.help() + (layout.pass_over_as().empty() ? "" : " (passed over)")});
  }
  return table.Render();
}

std::string Render(const std::vector<v1::Preset>& presets) {
  Table table({{"TASK"}, {"PRESET"}, {"RECIPE"}, {"ABOUT"}});
  for (const v1::Preset& preset : presets) {
    table.Add({Word(preset.task()), preset.name(), preset.recipe().name(), preset.help()});
  }
  return table.Render();
}

std::string Render(const std::vector<v1::Study>& studies) {
  Table table({{"TASK"}, {"STUDY"}, {"ABOUT"}});
  for (const v1::Study& study : studies)
    table.Add({Word(study.task()), study.name(), study.help()});
  return table.Render();
}

std::string Spelling(const v1::Pipeline& pipeline) {
  if (!pipeline.has_parts()) return pipeline.spelling();
  std::vector<std::string> branches;
  for (const v1::Pipeline::Branch& branch : pipeline.parts().branches()) {
    std::vector<std::string> steps;
    for (const v1::Pipeline::Step& step : branch.steps()) steps.push_back(Spelling(step));
    branches.push_back(absl::StrJoin(steps, " > "));
  }
  std::string spelling = absl::StrJoin(branches, " + ");
  if (pipeline.parts().has_learner()) {
    absl::StrAppend(&spelling, branches.empty() ? "" : " | ", Spelling(pipeline.parts().learner()));
  }
  return spelling;
}

std::string Cost(const v1::Operation& operation) {
  if (!operation.has_start_time() || !operation.has_end_time()) return "";
  std::string cost = Elapsed(operation.start_time(), operation.end_time());
  if (operation.peak_memory_bytes() > 0) {
    absl::StrAppend(&cost, ", ", Bytes(operation.peak_memory_bytes()), " of memory");
  }
  return cost;
}

}  // namespace maitre::cli
