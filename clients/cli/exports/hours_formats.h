// Inferred hours for other programs. Every table and object has the field "inferred", so that an
// import does not mistake these hours for listed ones.
#pragma once

#include <string>
#include <vector>

#include "clients/cli/render/weeks.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre::cli {

// Whether a week may go into a format that goes straight into listings, with no room for a warning.
bool IsFitToPrint(const v1::PredictHoursResponse& week);

// An OpenStreetMap `opening_hours` value, which is "unknown" unless the week is fit to print.
std::string OsmValue(const v1::PredictHoursResponse& week);

// The cells of a table of such values.
std::vector<std::string> OsmHeader();
std::vector<std::string> OsmRow(const v1::PredictHoursResponse& week);

std::string HoursCsvHeader();
std::string HoursCsvLine(const v1::PredictHoursResponse& week);

// Cells that other tables have too.
std::string HoursCell(const std::string& opening_hours);
std::string ConfidenceCell(const v1::PredictHoursResponse& week);
std::string ClosureCell(const v1::PredictHoursResponse& week);
std::string EvidenceCell(const Quotes& quotes);

}  // namespace maitre::cli
