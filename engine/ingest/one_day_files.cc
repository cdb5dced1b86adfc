#include "engine/ingest/one_day_files.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace maitre {

bool OneDayFiles::File::IsSlip() const {
  constexpr int kFewestListings = 3;  // Two Saturday markets may be just that.
  return !has_other_days && listings >= kFewestListings;
}

int OneDayFiles::NumberFile(const std::string& name) {
  files_.push_back({name});
  return static_cast<int>(files_.size()) - 1;
}

void OneDayFiles::Add(const BusinessPart& part) {
  File& file = files_[part.hours.file];
  for (const v1::Interval& interval : part.business.hours()) {
    if (file.day == v1::DAY_UNSPECIFIED) file.day = interval.day();
    file.has_other_days |= interval.day() != file.day;
  }
  const std::string& id = part.business.business_id();
  if (file.has_other_days || part.business.hours().empty() || id == file.last_id) return;
  file.last_id = id;
  ++file.listings;
}

void OneDayFiles::Report(ImportReport& report) const {
  for (const File& file : files_) {
    if (!file.IsSlip()) continue;
    const std::string& day = v1::Day_Name(file.day);
    report.Warn(absl::StrCat(
        file.name, ": ", file.listings, " of ", file.listings, " listings name only ",
        day.substr(0, 1), absl::AsciiStrToLower(day.substr(1)), ", which looks like a scraper's ",
        "slip; their other days are stored as unknown, and not as closed"));
  }
}

void OneDayFiles::Mend(BusinessPart& whole) const {
  const File& file = files_[whole.hours.file];
  const auto is_that_day = [&](const v1::Interval& each) { return each.day() == file.day; };
  const auto& hours = whole.business.hours();
  // Shifts from other files may have filled in the week.
  if (!file.IsSlip() || hours.empty() || !std::ranges::all_of(hours, is_that_day)) return;
  whole.business.clear_unknown_days();
  for (int day = v1::MONDAY; day <= v1::SUNDAY; ++day) {
    if (day != file.day) whole.business.add_unknown_days(static_cast<v1::Day>(day));
  }
}

}  // namespace maitre
