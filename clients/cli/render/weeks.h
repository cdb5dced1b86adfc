// Inferred weeks, for people. Each function gives whole lines unless it says otherwise.
#pragma once

#include <string>
#include <vector>

#include "maitre/v1/prediction.pb.h"

namespace maitre::cli {

using Quotes = google::protobuf::RepeatedPtrField<v1::Quote>;

// A table of the days, a grid shaded by the chance of being open, and how far to trust them.
std::string Render(const v1::PredictHoursResponse& week);

// One line, such as "ID  NAME  7% error  inferred: Mon-Sat 11:00-21:00 (60%); Sun closed (71%)",
// then its evidence. Lines of a batch align.
std::string RenderLine(const v1::PredictHoursResponse& week);

// Part of a line: the restaurant's name and id.
std::string Title(const v1::PredictHoursResponse& week);

// Whether its record does not say that it has closed for good, but it more likely has than not.
bool HasLikelyClosed(const v1::PredictHoursResponse& week);

// Part of a line: why the answer is less than it might be, or nothing.
std::string Caveats(const v1::PredictHoursResponse& week);

// Part of a line: `hours`, or "withheld" if the server abstained, and then any caveats.
std::string WithCaveats(const std::string& hours, const v1::PredictHoursResponse& week);

// Parts of a line: each sentence in quotation marks, with its date if it has one.
std::vector<std::string> Quoted(const Quotes& quotes);

// A heading that is indented by `indent` spaces, with the quotes below it. Nothing if there are
// none.
std::string RenderQuotes(const char* heading, const Quotes& quotes, int indent);

}  // namespace maitre::cli
