// The columns of a CSV file that hold each day's chances and ranges.
#pragma once

#include <string>
#include <vector>

#include "maitre/v1/prediction.pb.h"

namespace maitre::cli {

using DayEstimates = google::protobuf::RepeatedPtrField<v1::DayEstimate>;

// The name of a day's column, such as "mon_right". `day` counts from 0 for Monday.
std::string DayColumn(int day, const char* what);

// Appends the names of one day's columns.
void AppendEstimateHeader(int day, std::vector<std::string>& cells);

// Appends that day's cells, which are empty where the model gives nothing.
void AppendEstimate(const DayEstimates& days, int day, std::string (*format_chance)(float),
                    std::vector<std::string>& cells);

}  // namespace maitre::cli
