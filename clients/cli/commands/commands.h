// The commands that take more than one call, and what each is given. All throw a Failure.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clients/cli/connection/client.h"
#include "clients/cli/console.h"

namespace maitre::cli {

struct ImportOptions {
  v1::ImportDatasetRequest::Start start;
  std::vector<std::string> paths;    // Files, folders or "-".
  std::vector<std::string> columns;  // "FIELD=COLUMN".
  std::vector<std::string> categories;
  std::optional<std::string> scale;  // "LOWEST..HIGHEST".
};

void Import(const Client& client, const Console& console, const ImportOptions& options);

// Prints each record as a line of JSON that Import reads back.
void Export(const Client& client, const Console& console, const v1::ExportDatasetRequest& request);

// For training and evaluation. Each model, preset, pipeline and recipe file is one candidate.
struct LearnOptions {
  v1::Task task = v1::TASK_UNSPECIFIED;
  std::string dataset;
  std::string name;
  std::vector<std::string> models;
  std::vector<std::string> presets;
  std::vector<std::string> pipelines;
  std::vector<std::string> recipe_files;
  std::vector<std::string> additions;  // "SLOT=PIPELINE", for every candidate.
  std::vector<std::string> settings;   // "NAME=VALUE", for every candidate.
  std::string positive_words_file;
  std::string negative_words_file;
  std::string study;                // A built-in one, or a file if it has "." or "/".
  v1::Protocol protocol;            // Overrides the study's.
  std::vector<std::string> curves;  // "PARAMETER=VALUE,VALUE...", as are the next two.
  std::vector<std::string> grids;
  std::vector<std::string> bisections;
  std::string selection;           // "forward", "backward" or empty.
  std::vector<std::string> shown;  // As RenderFigures takes them.
  uint32_t seed = 0;
  std::string request_id;
  bool validation = false;
  bool no_wait = false;
};

void Train(const Client& client, const Console& console, const LearnOptions& options);
// Also promotes the new version, unless it is worse than the live one.
void Retrain(const Client& client, const Console& console, const LearnOptions& options);
void Evaluate(const Client& client, const Console& console, const LearnOptions& options);

// Waits for an operation and prints its model or evaluation, or fails as it did.
void Watch(const Client& client, const Console& console, int operation_id,
           const std::vector<std::string>& shown = {});

// Prints the held-out reviews and predictions that an evaluation kept, as CSV or JSON.
void ExportEvaluation(const Client& client, const Console& console, int id);

// Prints a built-in study in the form that LearnOptions::study takes as a file.
void ShowStudy(const Client& client, const Console& console, v1::Task task,
               const std::string& name);

// The study that the options name, or an empty one, with their protocol and sweeps added.
v1::Study StudyOf(const Client& client, const LearnOptions& options);

// Prints a preset's recipe in the form that LearnOptions::recipe_files takes.
void ShowPreset(const Client& client, const Console& console, v1::Task task,
                const std::string& name);

enum class HoursFormat { kForPeople, kOsm, kSchemaOrg, kCsv };

// Exactly one of the last four is set.
struct HoursOptions {
  std::string model;
  std::string dataset;
  int min_revision = 0;
  v1::HoursOptions care;
  std::string known;  // In OpenStreetMap's form.
  HoursFormat format = HoursFormat::kForPeople;
  v1::Business described;  // What else is known of the restaurant in `text_file`.
  std::vector<std::string> business_ids;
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

// With a file of requests, the other fields fill in what a request leaves out.
struct RecommendOptions {
  std::string model;
  std::string user_id;
  std::vector<std::string> candidate_ids;
  int limit = 0;
  int min_revision = 0;
  std::vector<std::string> ratings;  // "ID=STARS", "ID=up" or "ID=down".
  float min_chance = 0;
  bool reasons = false;
  std::string city;
  std::vector<std::string> categories;
  std::vector<double> near;  // Empty, or latitude, longitude and kilometres.
  std::vector<std::string> excluded_ids;
  bool one_per_chain = false;
  std::optional<std::string> open;  // "DAY HH:MM", "now" or an RFC 3339 instant.
  std::string hours_model;
  bool listed_hours = false;
  std::optional<std::string> requests_file;
};

void Recommend(const Client& client, const Console& console, const RecommendOptions& options);

struct ReviewOptions {
  std::string dataset;
  std::string user_id;
  std::string business_id;
  std::optional<std::string> stars;  // A number, "up" or "down".
  std::string text;
  std::string review_id;
};

void AddReview(const Client& client, const Console& console, const ReviewOptions& options);

struct UpdateOptions {
  std::string dataset;
  std::string business_id;
  bool closed = false;
  bool reopened = false;
  std::vector<std::string> hours;  // "DAY HH:MM-HH:MM".
  std::optional<std::string> time_zone;
};

void UpdateBusiness(const Client& client, const Console& console, const UpdateOptions& options);

}  // namespace maitre::cli
