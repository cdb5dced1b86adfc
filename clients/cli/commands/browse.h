// The commands that find ids, and the one that saves an evaluation. All throw a Failure.
#pragma once

#include <string>
#include <vector>

#include "clients/cli/connection/client.h"
#include "clients/cli/console.h"

namespace maitre::cli {

struct BrowseOptions {
  std::string dataset;
  std::vector<std::string> words;
  bool missing = false;
  int limit = 20;
};

void ListBusinesses(const Client& client, const Console& console, const BrowseOptions& options);
void ListUsers(const Client& client, const Console& console, const BrowseOptions& options);

// Prints an evaluation as one HTML file.
void RenderEvaluation(const Client& client, int id);

}  // namespace maitre::cli
