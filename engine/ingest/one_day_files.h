#pragma once

#include <string>
#include <vector>

#include "engine/ingest/gathered_businesses.h"
#include "engine/ingest/import_report.h"

namespace maitre {

// Finds the files in which every listing has the same single day. A scraper gives such a file when
// a page shows only today's hours, so the other six days are unknown, and not closed.
class OneDayFiles {
 public:
  // Returns the number for HoursOrigin::file.
  int NumberFile(const std::string& name);
  void Add(const BusinessPart& part);

  // Call these two after the last part.
  void Report(ImportReport& report) const;
  void Mend(BusinessPart& whole) const;

 private:
  struct File {
    bool IsSlip() const;

    std::string name;
    v1::Day day = v1::DAY_UNSPECIFIED;
    bool has_other_days = false;
    int listings = 0;
    std::string last_id;  // A listing may have several rows.
  };

  std::vector<File> files_ = {{.has_other_days = true}};  // The first stands for no file.
};

}  // namespace maitre
