#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "clients/cli/connection/client.h"
#include "clients/cli/console.h"

namespace maitre::cli {

// What a command line asks for.
struct Invocation {
  Route route = Route::FromEnvironment();
  bool json = false;
  std::function<void(const Client&, const Console&)> command;
};

// Reads the words after the program's name, and the environment. Gives nothing if they only ask for
// help or the version, which it prints. Throws a Failure if they make no sense.
std::optional<Invocation> ParseArguments(const std::vector<std::string>& words);

}  // namespace maitre::cli
