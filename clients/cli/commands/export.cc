#include <charconv>
#include <iostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "api/json_string.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/failure.h"
#include "google/protobuf/util/time_util.h"

namespace maitre::cli {
namespace {

// These append a record as protobuf JSON. Protobuf's own printer is many times slower.
void AppendLine(const v1::Review& review, std::string& lines) {
  absl::StrAppend(&lines, R"({"reviewId":)", JsonString(review.review_id()), R"(,"businessId":)",
                  JsonString(review.business_id()), R"(,"userId":)", JsonString(review.user_id()));
  if (review.has_stars()) {
    char digits[32];
    lines += R"(,"stars":)";
    lines.append(digits, std::to_chars(digits, std::end(digits), review.stars()).ptr);
  }
  absl::StrAppend(&lines, R"(,"text":)", JsonString(review.text()));
  if (review.has_date()) {
    absl::StrAppend(&lines, R"(,"date":)",
                    JsonString(google::protobuf::util::TimeUtil::ToString(review.date())));
  }
  lines += "}\n";
}

void AppendLine(const v1::Event& event, std::string& lines) {
  absl::StrAppend(&lines, R"({"eventId":)", JsonString(event.event_id()), R"(,"businessId":)",
                  JsonString(event.business_id()), R"(,"userId":)", JsonString(event.user_id()),
                  R"(,"kind":)", JsonString(v1::Event::Kind_Name(event.kind())));
  if (event.has_time()) {
    absl::StrAppend(&lines, R"(,"time":)",
                    JsonString(google::protobuf::util::TimeUtil::ToString(event.time())));
  }
  lines += "}\n";
}

}  // namespace

void Export(const Client& client, const Console&, const v1::ExportDatasetRequest& request) {
  std::string lines;
  client.Stream<v1::ExportDatasetResponse>(request, [&](const auto& records) {
    // This bypasses Write, which would alter the text. JSON already escapes control characters.
    lines.clear();
    for (const v1::Business& business : records.businesses()) lines += JsonLine(business);
    for (const v1::Review& review : records.reviews()) AppendLine(review, lines);
    for (const v1::Event& event : records.events()) AppendLine(event, lines);
    if (!(std::cout << lines).flush()) {
      throw Failure(ExitCode::kFailed,
                    "the export could not be written in full; is the disk full?");
    }
  });
}

}  // namespace maitre::cli
