#include <iostream>

#include "clients/cli/commands.h"
#include "clients/cli/failure.h"

namespace maitre::cli {

void Export(const Client& client, const Console&, const v1::ExportDatasetRequest& request) {
  client.ExportDataset(request, [](const v1::ExportDatasetResponse& records) {
    // Not through Write, as the text must come back unchanged. JSON escapes its control characters.
    for (const v1::Business& business : records.businesses()) std::cout << JsonLine(business);
    for (const v1::Review& review : records.reviews()) std::cout << JsonLine(review);
    if (!std::cout.flush()) {
      throw Failure(ExitCode::kFailed,
                    "the export could not be written in full; is the disk full?");
    }
  });
}

}  // namespace maitre::cli
