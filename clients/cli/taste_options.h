#pragma once

#include <CLI/App.hpp>

#include "clients/cli/commands.h"

namespace maitre::cli {

// Each adds options to a command. Parsing fills in the second argument, which must outlive it.
void AddWordLists(CLI::App& command, LearnOptions& options);
void AddTasteProtocol(CLI::App& command, v1::Protocol& protocol);

}  // namespace maitre::cli
