#include "engine/ingest/import_report.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "engine/ingest/bad_input.h"
#include "engine/records/business.h"

namespace maitre {
namespace {

constexpr int kMostPassedOver = 100;
constexpr int kMostExamples = 20;
constexpr int kMostNames = 200;
constexpr int kMostBusinessExamples = 5;

}  // namespace

void ImportReport::PassOver(absl::string_view file, absl::string_view kind, int64_t record_count) {
  if (summary_.passed_over_size() == kMostPassedOver) {
    return summary_.set_more_passed_over(summary_.more_passed_over() + 1);
  }
  v1::ImportSummary::PassedOver& entry = *summary_.add_passed_over();
  entry.set_file(std::string(file));
  entry.set_kind(std::string(kind));
  entry.set_record_count(record_count);
}

void ImportReport::LeaveUnread(absl::string_view file, absl::Span<const std::string> columns) {
  constexpr size_t kMostNameBytes = 64;
  if (columns.empty() || summary_.unread_columns_size() == kMostPassedOver) return;
  v1::ImportSummary::UnreadColumns& entry = *summary_.add_unread_columns();
  entry.set_file(std::string(file));
  entry.set_count(static_cast<int32_t>(columns.size()));
  for (absl::string_view name : columns.subspan(0, kMostNames)) {
    name = name.substr(0, kMostNameBytes);
    entry.add_names(Escaped(name));
  }
}

absl::Status ImportReport::RecordOutcome(absl::string_view file, absl::string_view place,
                                         const absl::Status& outcome) {
  if (!skip_bad_rows_ || !absl::IsInvalidArgument(outcome)) return FoundAt(place, outcome);
  summary_.set_bad_row_count(summary_.bad_row_count() + 1);
  if (summary_.bad_rows_size() < kMostExamples) {
    summary_.add_bad_rows(absl::StrCat(file, ": ", place, ": ", outcome.message()));
  }
  return absl::OkStatus();
}

absl::Status ImportReport::FieldOutcome(absl::string_view file, absl::string_view place,
                                        const absl::Status& outcome) {
  if (!absl::IsInvalidArgument(outcome)) return outcome;
  if (!skip_bad_rows_) {
    return BadInput(outcome.message(), " (--skip-bad-rows leaves out only this field)");
  }
  ListBadField(file, place, outcome);
  return absl::OkStatus();
}

void ImportReport::ListBadField(absl::string_view file, absl::string_view place,
                                const absl::Status& outcome) {
  summary_.set_bad_field_count(summary_.bad_field_count() + 1);
  if (summary_.bad_fields_size() < kMostExamples) {
    summary_.add_bad_fields(absl::StrCat(file, ": ", place, ": ", outcome.message()));
  }
}

void ImportReport::NameLayout(absl::string_view name) {
  if (std::ranges::count(summary_.layouts(), name) == 0) summary_.add_layouts(std::string(name));
}

void ImportReport::Warn(std::string sentence) {
  if (summary_.warnings_size() < kMostPassedOver) summary_.add_warnings(std::move(sentence));
}

void ImportReport::SetRulesAside(int count) {
  summary_.set_hours_rules_set_aside(summary_.hours_rules_set_aside() + count);
  summary_.set_businesses_with_rules_set_aside(summary_.businesses_with_rules_set_aside() + 1);
}

void ImportReport::Describe(const v1::Business& business, FieldSet given) {
  for (const auto& [name, value] : business.attributes()) {
    if (value.empty() || attributes_.size() == kMostNames || !attributes_.insert(name).second)
      continue;
    summary_.add_attributes(name);
    std::sort(summary_.mutable_attributes()->begin(), summary_.mutable_attributes()->end());
  }
  if (!given[v1::Business::kCategoriesFieldNumber] || business.categories().empty()) return;
  auto& examples = IsRestaurant(business) ? *summary_.mutable_restaurant_examples()
                                          : *summary_.mutable_other_business_examples();
  if (examples.size() == kMostBusinessExamples) return;
  // Businesses of different kinds show the rule better than five of one kind do.
  const std::string categories = absl::StrJoin(business.categories(), ", ");
  if (!shown_categories_.insert(categories).second) return;
  examples.Add(absl::StrCat(business.name().empty() ? business.business_id() : business.name(),
                            " (", categories, ")"));
}

void ImportReport::SuspectHours(absl::string_view business_id) {
  summary_.set_businesses_with_suspicious_hours(summary_.businesses_with_suspicious_hours() + 1);
  if (summary_.suspicious_business_ids_size() < kMostExamples) {
    summary_.add_suspicious_business_ids(std::string(business_id));
  }
}

}  // namespace maitre
