// The commands that ask a model.
#include "clients/cli/commands/commands.h"
#include "clients/cli/failure.h"
#include "clients/cli/grammar/command.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

using Texts = std::vector<std::string>;

void AddMinRevision(const Command& command, const std::function<void(const int&)>& set) {
  command.Take<int>("--min-revision", "N", set, "Reflect the write that returned this revision")
      .Positive();
}

// What `hours` and `audit` share.
void AddInference(const Command& command, std::string& model, std::string& dataset,
                  v1::HoursOptions& care) {
  command.Value("--model", "M", model, "NAME, NAME@VERSION or NAME@ALIAS; by default hours");
  command.Value("--dataset", "D", dataset, "By default, the model's own");
  const auto add_share = [&](const char* name, auto set, const char* help) {
    const auto read = [&care, name, set](const std::string& text) {
      const std::optional<float> share = ParseShare(text);
      if (!share) Refuse(name, "give a share such as 5% or 0.05");
      (care.*set)(*share);
    };
    command.Take<std::string>(name, "SHARE", read, help);
  };
  add_share("--false-open", &v1::HoursOptions::set_false_open_budget,
            "The most closed hours to call open: 5% or 0.05");
  add_share("--min-confidence", &v1::HoursOptions::set_min_confidence,
            "Withhold hours with less confidence");
  command.Flag(
      "--evidence", [&care] { care.set_evidence(true); }, "Quote the reviews");
}

void AddDescription(const Command& command, v1::Business& business) {
  const auto set_categories = [&business](const Texts& names) {
    business.mutable_categories()->Assign(names.begin(), names.end());
  };
  for (const Option option :
       {command.Value("--name", "TEXT", *business.mutable_name(), "The restaurant's name"),
        command.Value("--city", "TEXT", *business.mutable_city(), "Its city"),
        command.Value("--state", "TEXT", *business.mutable_state(), "Its state, such as AZ"),
        command.Take<Texts>("--category", "TEXT", set_categories, "Its categories: Pizza Bars")}) {
    option.Needs("--text");
  }
}

void AddHours(const Command& root) {
  const auto run = [](const Client& client, const Console& console, const HoursOptions& it) {
    if (!it.business_ids.empty() + it.all + it.missing + it.text_file.has_value() +
            !it.record_files.empty() !=
        1) {
      throw Failure(ExitCode::kBadInput,
                    "hours takes one of: BUSINESS_ID..., --all, --missing, --text FILE or "
                    "--records FILE");
    }
    Hours(client, console, it);
  };
  auto& options = root.Keep<HoursOptions>();
  const Command command = root.Add("hours", "Infer when restaurants are open", options, run);
  command.Value("BUSINESS_ID", "", options.business_ids, "One gives a grid; more, a line each");
  command.Flag("--all", options.all, "Every restaurant");
  command.Flag("--missing", options.missing, "Those in business with reviews and no hours");
  command.Value("--text", "FILE", options.text_file, "Reviews of one restaurant, one a line, or -");
  command.Value("--records", "FILE", options.record_files, "Businesses or reviews, as for import")
      .Repeated();
  AddInference(command, options.model, options.dataset, options.care);
  AddMinRevision(command, [&options](int revision) { options.min_revision = revision; });
  command.Value("--known", "HOURS", options.known, "Days to keep: 'Mo 11:00-22:00; Su off'");
  const auto set_format = [&options](const std::string& word) {
    options.format = word == "osm"   ? HoursFormat::kOsm
                     : word == "csv" ? HoursFormat::kCsv
                                     : HoursFormat::kSchemaOrg;
  };
  command.Choice("--format", {"osm", "schema.org", "csv"}, set_format, "Export the hours");
  AddDescription(command, options.described);
}

void AddAudit(const Command& root) {
  auto& options = root.Keep<AuditOptions>();
  v1::AuditHoursRequest& request = options.request;
  const Command command =
      root.Add("audit", "Rank the listed hours that are most likely wrong", options, Audit);
  AddInference(command, *request.mutable_model(), *request.mutable_dataset(),
               *request.mutable_options());
  AddMinRevision(command, [&request](int revision) { request.set_min_revision(revision); });
  const auto set_limit = [&request](int limit) { request.set_limit(limit); };
  command.Take<int>("--limit", "N", set_limit, "By default 50").Positive();
  command.Flag("--csv", options.csv, "A sheet to fill in, with evidence");

  auto& verdicts = root.Keep<VerdictOptions>();
  const Command import =
      command.Add("import", "Store the verdicts in a sheet", verdicts, ImportVerdicts);
  import.Require("DATASET", verdicts.dataset, "The one audited");
  import.Value("SHEET", "FILE", verdicts.file, "From `maitre audit --csv`, or -").Required();
}

void AddFilters(const Command& command, RecommendOptions& options) {
  command.Value("--min-chance", "P", options.min_chance, "The least chance of liking, from 0 to 1");
  command.Value("--city", "NAME", options.city, "Only in this city");
  command.Value("--category", "NAME", options.categories, "Only with one of these categories")
      .Repeated();
  command.Value("--near", "LAT,LON,KM", options.near, "Only within this circle").WithCommas(3);
  command.Value("--exclude", "ID", options.excluded_ids, "A restaurant to leave out").Repeated();
  command.Flag("--one-per-chain", options.one_per_chain, "Only the best of each name");
  command.Value("--open", "TIME", options.open, "Only open then: \"Fri 19:30\", now or RFC 3339");
  command.Value("--hours-model", "M", options.hours_model,
                "Infers unlisted hours; by default hours");
  command.Flag("--listed-hours", options.listed_hours, "Infer no hours");
}

}  // namespace

void AddHoursCommands(const Command& root) {
  AddHours(root);
  AddAudit(root);
}

void AddTasteCommands(const Command& root) {
  const auto run = [](const Client& client, const Console& console, const RecommendOptions& it) {
    const bool person = !it.user_id.empty() || !it.ratings.empty();
    if (person == it.requests_file.has_value()) {
      throw Failure(ExitCode::kBadInput,
                    "recommend takes one of: USER_ID or --requests FILE; a newcomer can give "
                    "--rated instead");
    }
    Recommend(client, console, it);
  };
  auto& options = root.Keep<RecommendOptions>();
  const Command command =
      root.Add("recommend", "Suggest where a person will like to eat", options, run);
  command.Value("USER_ID", "", options.user_id, "As in the reviews");
  command.Value("--requests", "FILE", options.requests_file, "One JSON request a line, or -");
  command.Value("--model", "M", options.model,
                "NAME, NAME@VERSION or NAME@ALIAS; by default taste");
  AddMinRevision(command, [&options](int revision) { options.min_revision = revision; });
  command.Value("--limit", "N", options.limit, "By default 10, or all the candidates").Positive();
  const auto add_candidates = [&options](const Texts& ids) {
    options.candidate_ids.insert(options.candidate_ids.end(), ids.begin(), ids.end());
  };
  command.Take<Texts>("--candidate", "ID", add_candidates, "A restaurant to rank").Repeated();
  command.Take<Texts>("--candidates", "ID", add_candidates, "Several, by spaces or commas")
      .WithCommas();
  command
      .Value("--rated", "ID=STARS", options.ratings,
             "A rating to go by, not stored: 1 to 5, up or down")
      .Repeated();
  command.Flag("--reasons", options.reasons, "Say why each restaurant suits");
  AddFilters(command, options);
}

}  // namespace maitre::cli
