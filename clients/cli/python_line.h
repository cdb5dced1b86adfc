#pragma once

#include <string>
#include <vector>

#include "clients/cli/connection/channel.h"
#include "maitre/v1/dataset.pb.h"

namespace maitre::cli {

// A shell command that makes the same import with the Python package, which can read Parquet. It
// has the same server, paths and options, and never holds a token.
std::string PythonImportLine(const Route& route, const v1::ImportDatasetRequest::Start& start,
                             const std::vector<std::string>& paths);

}  // namespace maitre::cli
