// Inferred weeks and audit findings, for people. Each function gives whole lines.
#pragma once

#include <string>
#include <vector>

#include "maitre/v1/audit.pb.h"
#include "maitre/v1/prediction.pb.h"

namespace maitre::cli {

// A grid of days by hours, shaded by the chance of being open, with each day's intervals beside it.
std::string Render(const v1::PredictHoursResponse& week);

// One line, such as "ID  NAME  7% error  inferred: Mon-Sat 11:00-21:00; Sun closed", then one for
// each quote. Lines of a batch align.
std::string RenderLine(const v1::PredictHoursResponse& week);

// A paragraph: who to call, and the listed hours above the suggested ones.
std::string Render(const v1::AuditFinding& finding, int rank);

// Part of a line: why the answer is less than it might be, or nothing.
std::string Caveats(const v1::PredictHoursResponse& week);

// Parts of a line: each sentence in quotation marks, with its date if it has one.
std::vector<std::string> Quotes(const v1::PredictHoursResponse& week);

// Part of a line: "1 Elm St, Mesa, AZ 85201".
std::string Address(const v1::Business& business);

}  // namespace maitre::cli
