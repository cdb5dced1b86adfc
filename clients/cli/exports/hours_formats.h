// Inferred hours for other programs. Every table and object has the field "inferred", so that an
// import does not mistake these hours for listed ones.
#pragma once

#include <string>
#include <vector>

#include "clients/cli/render/weeks.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre::cli {

// An OpenStreetMap `opening_hours` value, which is "unknown" if the server abstained.
std::string OsmValue(const v1::PredictHoursResponse& week);

// The cells of a table of such values.
std::vector<std::string> OsmHeader();
std::vector<std::string> OsmRow(const v1::PredictHoursResponse& week);

// One line of JSON-LD: a schema.org Restaurant, with no hours if the server abstained. A closed
// day has an entry. A withheld day has none, and is named in the field "withheldDays".
std::string SchemaOrgLine(const v1::PredictHoursResponse& week);

std::string HoursCsvHeader();
std::string HoursCsvLine(const v1::PredictHoursResponse& week);

// Cells that other tables have too.
std::string HoursCell(const std::string& opening_hours);
std::string ConfidenceCell(const v1::PredictHoursResponse& week);
std::string ClosureCell(const v1::PredictHoursResponse& week);
std::string EvidenceCell(const Quotes& quotes);

}  // namespace maitre::cli
