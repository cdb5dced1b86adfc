// The commands that do more than send one request and print its answer. Each throws a Failure if
// it fails. grammar/ fills in their options.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clients/cli/connection/client.h"
#include "clients/cli/console.h"

namespace maitre::cli {

struct ImportOptions {
  v1::ImportDatasetRequest request;  // The first message of the upload.
  std::vector<std::string> paths;    // Files, folders or "-".
  std::vector<std::string> layouts;  // Files, or the names of built-in ones.
  v1::Layout::DayNumbers day_numbers = v1::Layout::DAY_NUMBERS_UNSPECIFIED;
};

// Fetches a built-in layout. The Failure for an unknown name lists the known ones.
v1::Layout FindLayout(const Client& client, const std::string& name);

void Import(const Client& client, const Console& console, const ImportOptions& options);

// Prints each record as a line of JSON that Import reads back.
void Export(const Client& client, const Console& console, const v1::ExportDatasetRequest& request);

// These print at most `page_size` items, however many pages the server needs for that.
void ListBusinesses(const Client& client, const Console& console,
                    const v1::ListBusinessesRequest& request);
void ListUsers(const Client& client, const Console& console, const v1::ListUsersRequest& request);

// For training and evaluation. Each model, preset, pipeline and recipe file is one candidate.
struct LearnOptions {
  v1::Task task = v1::TASK_UNSPECIFIED;
  std::string dataset;
  std::string name;
  std::vector<std::string> models;
  std::vector<std::string> presets;
  std::vector<std::string> pipelines;
  std::vector<std::string> recipe_files;
  v1::Candidate changes;  // The additions and settings to apply to every candidate.
  std::string positive_words_file;
  std::string negative_words_file;
  std::string study;               // The name of a built-in study, or a file if it has "." or "/".
  v1::Study study_changes;         // Overrides the study's protocol, and adds to its sweeps.
  std::vector<std::string> shown;  // Which figures to print; see RenderFigures.
  uint32_t seed = 0;
  std::string request_id;
  bool validation = false;
  bool keep_predictions = false;
  bool no_wait = false;
};

void Train(const Client& client, const Console& console, const LearnOptions& options);
// Trains, and makes the new version live unless it is worse than the live one.
void Retrain(const Client& client, const Console& console, const LearnOptions& options);
void Evaluate(const Client& client, const Console& console, const LearnOptions& options);

// Waits for an operation and prints its result. If the operation failed, so does this.
void Watch(const Client& client, const Console& console, int operation_id,
           const std::vector<std::string>& shown = {});

// Prints the held-out reviews or restaurants that an evaluation kept, and their predictions, as CSV
// or JSON.
void ExportEvaluation(const Client& client, const Console& console,
                      const v1::ExportEvaluationRequest& request);

// Reads a file, or "-", with one word a line, and joins the words with spaces. The file is UTF-8 or
// Latin-1, and ";" starts a comment. Throws a Failure if it has no words or is too large.
std::string ReadWordList(const std::string& path);

// Fetch a built-in preset or study. The Failure for an unknown name lists the known ones.
v1::Preset FindPreset(const Client& client, v1::Task task, const std::string& name);
v1::Study FindStudy(const Client& client, v1::Task task, const std::string& name);

enum class HoursFormat { kForPeople, kOsm, kSchemaOrg, kCsv };

struct HoursOptions {
  v1::BatchPredictHoursRequest
      request;  // Its settings are also copied into the other RPCs' requests.
  HoursFormat format = HoursFormat::kForPeople;
  v1::Business described;  // What else is known of the restaurant in `text_file`.
  // These and the request's ids choose the restaurants. Exactly one of them must be given.
  bool all = false;
  bool missing = false;
  std::optional<std::string> text_file;
  std::vector<std::string> record_files;
};

void Hours(const Client& client, const Console& console, const HoursOptions& options);

struct AuditOptions {
  v1::AuditHoursRequest request;
  bool csv = false;
};

void Audit(const Client& client, const Console& console, const AuditOptions& options);

struct VerdictOptions {
  std::string dataset;
  std::string file;  // An audit's CSV, filled in, or "-".
};

void ImportVerdicts(const Client& client, const Console& console, const VerdictOptions& options);

struct RecommendOptions {
  v1::RecommendRequest request;  // With a file of requests, this fills in what each leaves out.
  std::optional<std::string> requests_file;
};

void Recommend(const Client& client, const Console& console, const RecommendOptions& options);

}  // namespace maitre::cli
