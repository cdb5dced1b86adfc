#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "engine/ingest/files/byte_source.h"
#include "engine/ingest/formats/text_records.h"
#include "tests/fuzz/fuzz.h"

namespace maitre {
namespace {

class Pieces : public ByteSource {
 public:
  Pieces(absl::string_view bytes, size_t size) : rest_(bytes), size_(size) {}

  absl::StatusOr<absl::string_view> Read() override {
    const absl::string_view piece = rest_.substr(0, size_);
    rest_.remove_prefix(piece.size());
    return piece;
  }

 private:
  absl::string_view rest_;
  size_t size_;
};

class CheckingSink : public RecordSink {
  static absl::Status Check(std::initializer_list<absl::string_view> texts) {
    for (const absl::string_view text : texts) {
      Require(IsUtf8(text) && text.find('\0') == absl::string_view::npos,
              "PostgreSQL can store it");
    }
    return absl::OkStatus();
  }

  absl::Status AddBusiness(const v1::Business& business, FieldSet) override {
    for (const auto& [name, value] : business.attributes()) Check({name, value}).IgnoreError();
    for (const std::string& category : business.categories()) Check({category}).IgnoreError();
    return Check({business.business_id(), business.name(), business.address(), business.city(),
                  business.state(), business.postal_code(), business.hours_text()});
  }
  absl::Status AddReview(const Review& review, FieldSet) override {
    return Check({review.key, review.business_id, review.user_id, review.text});
  }
  absl::Status AddEvent(const Event& event, FieldSet) override {
    return Check({event.key, event.business_id, event.user_id});
  }
};

}  // namespace

// The input is a path for --column name=, then a tab and a file in which "¶" breaks lines.
void Fuzz(absl::string_view input) {
  const size_t tab = input.find('\t');
  v1::ImportDatasetRequest::Start options;
  options.set_skip_bad_rows(true);
  if (tab != absl::string_view::npos && IsUtf8(input.substr(0, tab))) {
    (*options.mutable_columns())["name"] = std::string(input.substr(0, tab));
  }
  const std::string file = absl::StrReplaceAll(input.substr(tab + 1), {{"¶", "\n"}});

  Layouts layouts;
  if (!layouts.Take(options).ok()) return;
  v1::ImportSummary summary;
  ImportReport report(/*skip_bad_rows=*/true, summary);
  CheckingSink sink;
  Intake intake(options, sink, report);
  const std::string name = "f";
  RecordReader records(name, options, layouts, intake, report);
  Pieces pieces(file, 1 + file.size() % 97);
  absl::Status status = ReadTextRecords(pieces, records);
  if (status.ok()) status = records.Finish();
  if (status.ok()) status = intake.Finish();
  Require(status.ok() || absl::IsInvalidArgument(status), "only the input can be at fault");
  Require(IsUtf8(status.message()), "a message is UTF-8");
  Require(v1::ImportSummary().ParseFromString(summary.SerializeAsString()), "so is the summary");
}

}  // namespace maitre
