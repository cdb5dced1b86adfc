#include <algorithm>

#include "absl/strings/str_cat.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/exports/hours_formats.h"
#include "clients/cli/exports/schema_org.h"
#include "clients/cli/failure.h"
#include "clients/cli/input.h"
#include "clients/cli/render/days.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

using enum HoursFormat;

// Copies the settings that all the RPCs for hours share into a request of another type.
template <typename Request>
Request WithSettingsOf(const v1::BatchPredictHoursRequest& batch) {
  Request request;
  request.set_model(batch.model());
  if constexpr (requires { request.dataset(); }) {
    request.set_dataset(batch.dataset());
    request.set_min_revision(batch.min_revision());
  }
  request.set_known_opening_hours(batch.known_opening_hours());
  *request.mutable_options() = batch.options();
  return request;
}

void ReadReviews(const std::string& path, v1::PredictHoursRequest& request) {
  Input input(path);
  while (const auto line = input.ReadLine()) request.add_reviews()->set_text(*line);
  if (request.reviews().empty() && request.business().name().empty() &&
      request.business().categories().empty()) {
    throw Failure(ExitCode::kBadInput, input.name() + " is empty; give one review on each line");
  }
}

void WriteHeader(HoursFormat format) {
  if (format == kOsm) WriteCells(OsmHeader());
  if (format == kCsv) Write(HoursCsvHeader());
}

void WriteLine(const Console& console, HoursFormat format, const v1::PredictHoursResponse& week) {
  switch (format) {
    case kForPeople:
      return Write(console.json() ? JsonLine(week) : RenderLine(week));
    case kOsm:
      return WriteCells(OsmRow(week));
    case kSchemaOrg:
      return Write(SchemaOrgLine(week));
    case kCsv:
      return Write(HoursCsvLine(week));
  }
}

void OneWeek(const Client& client, const Console& console, const HoursOptions& options) {
  auto request = WithSettingsOf<v1::PredictHoursRequest>(options.request);
  if (options.text_file) {
    *request.mutable_business() = options.described;
    ReadReviews(*options.text_file, request);
  } else {
    request.set_business_id(options.request.business_ids(0));
  }
  const auto week = client.Call<v1::PredictHoursResponse>(request);
  if (options.format == kForPeople) return console.Show(week);
  if (options.format == kOsm) {
    Write(OsmValue(week) + "\n");
  } else {
    WriteHeader(options.format);
    WriteLine(console, options.format, week);
  }
  const std::string caveats = Caveats(week);
  Note(absl::StrCat("Inferred by ", Describe(week.provenance()), caveats.empty() ? "" : "; ",
                    caveats, "."));
}

void AskForStored(const Client& client, const HoursOptions& options,
                  Client::Receive<v1::PredictHoursResponse> receive) {
  v1::BatchPredictHoursRequest request = options.request;
  if (options.all) request.set_selection(v1::BatchPredictHoursRequest::ALL);
  if (options.missing) request.set_selection(v1::BatchPredictHoursRequest::MISSING);
  client.Stream(request, receive);
}

void AskForRecords(const Client& client, const HoursOptions& options,
                   Client::Receive<v1::PredictHoursResponse> receive) {
  constexpr size_t kPieceBytes = 1 << 20;
  if (!options.request.dataset().empty() || options.request.min_revision() != 0) {
    throw Failure(ExitCode::kBadInput,
                  "--records uses no dataset, so leave out --dataset and --min-revision");
  }
  auto request = WithSettingsOf<v1::PredictRecordHoursRequest>(options.request);
  const auto produce = [&](Client::Send<v1::PredictRecordHoursRequest> send) {
    for (const std::string& path : options.record_files) {
      Input input(path);
      request.set_file(input.name());
      do {
        request.set_records(input.Read(kPieceBytes));
        if (!send(request)) return;
      } while (!request.records().empty());
    }
  };
  int restaurants = 0;
  int unreviewed = 0;
  client.PredictRecordHours(produce, [&](const v1::PredictHoursResponse& week) {
    ++restaurants;
    unreviewed += week.review_count() == 0;
    receive(week);
  });
  if (restaurants == 0) {
    throw Failure(ExitCode::kBadInput,
                  "the files list no restaurant; give the businesses as well as their reviews, "
                  "each file with its own --records");
  }
  if (unreviewed > 0) Note(absl::StrCat("With no review in these files: ", Count(unreviewed), "."));
}

// Counts what a reader of many answers should be told at their end.
class Tally {
 public:
  void Add(const v1::PredictHoursResponse& week) {
    weeks_withheld_ += week.abstained();
    if (!week.abstained())
      days_withheld_ += std::ranges::count_if(week.days(), &v1::DayEstimate::withheld);
    unfamiliar_ += !week.unfamiliar().empty();
    marked_closed_ += week.closed_for_good();
    never_open_ += week.never_open();
    likely_closed_ += HasLikelyClosed(week);
    has_chances_ |= !RightChances(week).empty();
  }

  void WriteNotes(HoursFormat format) const {
    for (const auto& [what, count] :
         {std::pair{"Whole weeks withheld", weeks_withheld_},
          {"Single days withheld, which may well be open", days_withheld_},
          {"Of an unfamiliar region or language", unfamiliar_},
          {"Marked as closed for good", marked_closed_},
          {"Listed as never open", never_open_},
          {"Not marked, but likely closed for good", likely_closed_}}) {
      if (count > 0) Note(absl::StrCat(what, ": ", Count(count), "."));
    }
    if (format != kForPeople) return;
    Note("The error is the share of the week's hours that is expected to be wrong.");
    if (has_chances_) Note("In brackets is each day's chance of being right within 30 minutes.");
  }

 private:
  int64_t weeks_withheld_ = 0;
  int64_t days_withheld_ = 0;
  int64_t unfamiliar_ = 0;
  int64_t marked_closed_ = 0;
  int64_t never_open_ = 0;
  int64_t likely_closed_ = 0;
  bool has_chances_ = false;
};

void ManyWeeks(const Client& client, const Console& console, const HoursOptions& options) {
  int count = 0;
  Tally tally;
  v1::Provenance provenance;
  const auto ask = options.record_files.empty() ? AskForStored : AskForRecords;
  ask(client, options, [&](const v1::PredictHoursResponse& week) {
    if (++count == 1) {
      provenance = week.provenance();
      WriteHeader(options.format);
    }
    tally.Add(week);
    WriteLine(console, options.format, week);
  });
  if (console.json()) return;
  if (count == 0) {
    WriteHeader(options.format);
    return Note(options.missing ? "No open restaurant with reviews lacks hours."
                                : "There are no restaurants.");
  }
  Note(
      absl::StrCat("Inferred for ", Count(count, "restaurant"), " by ", Describe(provenance), "."));
  tally.WriteNotes(options.format);
}

}  // namespace

void Hours(const Client& client, const Console& console, const HoursOptions& options) {
  const int ids = options.request.business_ids_size();
  if ((ids > 0) + options.all + options.missing + options.text_file.has_value() +
          !options.record_files.empty() !=
      1) {
    throw Failure(
        ExitCode::kBadInput,
        "hours takes one of: BUSINESS_ID..., --all, --missing, --text FILE or --records FILE");
  }
  if (console.json() && options.format != kForPeople) {
    throw Failure(ExitCode::kBadInput, "hours takes one of --json and --format");
  }
  (options.text_file || ids == 1 ? OneWeek : ManyWeeks)(client, console, options);
}

}  // namespace maitre::cli
