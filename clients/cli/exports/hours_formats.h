// Inferred hours for other programs. Every table and object has the field "inferred", so that an
// import does not mistake these hours for listed ones.
#pragma once

#include <string>
#include <vector>

#include "maitre/v1/prediction.pb.h"

namespace maitre::cli {

// An OpenStreetMap `opening_hours` value, which is "unknown" if the server abstained.
std::string OsmValue(const v1::PredictHoursResponse& week);

// The cells of a table of such values.
std::vector<std::string> OsmHeader();
std::vector<std::string> OsmRow(const v1::PredictHoursResponse& week);

// One line of JSON-LD: a schema.org Restaurant, with no hours if the server abstained.
std::string SchemaOrgLine(const v1::PredictHoursResponse& week);

std::string HoursCsvHeader();
std::string HoursCsvLine(const v1::PredictHoursResponse& week);

// Cells that an audit's sheet has too.
std::string HoursCell(const std::string& opening_hours);
std::string ConfidenceCell(const v1::PredictHoursResponse& week);
std::string EvidenceCell(const v1::PredictHoursResponse& week);

}  // namespace maitre::cli
